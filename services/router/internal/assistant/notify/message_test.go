package notify

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func checkSplit(t *testing.T, text string, longest int) {
	parts := split(text, longest)
	for _, part := range parts {
		if !utf8.ValidString(part) || strings.TrimSpace(part) == "" || len(utf16.Encode([]rune(part))) > longest {
			t.Fatalf("split(%q, %d) has the part %q", text, longest, part)
		}
	}
	if visible := func(s string) string { return strings.Join(strings.Fields(s), "") }; visible(strings.Join(parts, "")) != visible(text) {
		t.Fatalf("split(%q, %d) = %q", text, longest, parts)
	}
}

func TestSplitKeepsAllTextWithinTheLimit(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{"a", "word", " ", "\n", "\n\n", "重", "😀", "\t"}
	for range 2000 {
		var text strings.Builder
		for range random.IntN(60) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkSplit(t, text.String(), 2+random.IntN(20))
	}
	if got := split("one two three\nfour five six seven", 20); !slices.Equal(got, []string{"one two three", "four five six seven"}) {
		t.Errorf("cut into %q, and not at the line's end", got)
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("a 😀\n\n b", uint8(1))
	f.Fuzz(func(t *testing.T, text string, longest uint8) {
		checkSplit(t, strings.ToValidUTF8(text, "?"), 2+int(longest))
	})
}
