package safety_test

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/signalbox-router/signalbox/services/router/internal/core/safety"
	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive"
	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/sensitivetest"
)

var deny = []string{`PROJECT-[0-9]{6}`, `(?i)\bblue\s+heron\b`, `內部代號.{1,3}號`, `(?m)^do not ship$`}

func newChecker(tb testing.TB, deny []string, exempt ...string) *safety.Checker {
	tb.Helper()
	scanner, err := sensitive.New(sensitive.Options{Exempt: exempt})
	if err != nil {
		tb.Fatal(err)
	}
	c, err := safety.New(scanner, deny)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func notInRequest([]byte) bool { return false }

func refuses(c *safety.Checker, channel int, text string) bool {
	w := c.Watch(notInRequest)
	defer w.Release()
	w.Write(channel, []byte(text))
	return w.Finish()
}

// stream writes text in pieces of at most longest bytes, as a careful caller would, and returns
// what it released before the verdict.
func stream(t *testing.T, c *safety.Checker, channel int, text string, r *rand.Rand, longest int) (released string, refused bool) {
	t.Helper()
	w := c.Watch(notInRequest)
	defer w.Release()
	for written := 0; written < len(text); {
		end := min(len(text), written+1+r.IntN(longest))
		w.Write(channel, []byte(text[written:end]))
		if written = end; w.Check() {
			return released, true
		}
		upTo := written - w.Held(channel)
		if upTo < len(released) {
			t.Fatalf("Held reached back from %d to %d in %q", len(released), upTo, text)
		}
		if released = text[:upTo]; utf8.ValidString(text) && !utf8.ValidString(released) {
			t.Fatalf("released %q, which ends inside a character", released)
		}
	}
	return released, w.Finish()
}

// asArgument writes text as the inside of a JSON string, with some characters escaped needlessly.
func asArgument(text string, r *rand.Rand) string {
	var out strings.Builder
	for _, c := range text {
		quoted, _ := json.Marshal(string(c))
		if c <= 0xffff && r.IntN(8) == 0 {
			const hex = "0123456789abcdef"
			quoted = []byte{'"', '\\', 'u', hex[c>>12], hex[c>>8&15], hex[c>>4&15], hex[c&15], '"'}
		}
		out.Write(quoted[1 : len(quoted)-1])
	}
	return out.String()
}

// A leak is what may not be released, with what stands before and after it.
type leak struct{ before, secret, after string }

func leaks() []leak {
	all := []leak{
		{"", "PROJECT-123456", ""}, {"", "Blue \n HERON", ""}, {"", "內部代號七十號", ""}, {"\n", "do not ship", "\n"},
		{"postgres://app:", "Xk9{{opaque_token}}", "@db/shop"}, {"Authorization: Bearer ", "Xk9{{opaque_token}}", ""}, {`password="`, "Xk9{{opaque_token}}", `"`},
	}
	for _, kind := range sensitivetest.Tokens() {
		all = append(all, leak{secret: "{{" + kind + "}}"})
	}
	return all
}

func TestAnySplitGivesTheWholeVerdictAndReleasesNoPieceOfAMatch(t *testing.T) {
	c, all := newChecker(t, deny), leaks()
	answers := append(sensitivetest.Answers("en"), sensitivetest.Answers("zh")...)
	for seed := range uint64(3000) {
		r, g := rand.New(rand.NewPCG(seed, 1)), sensitivetest.New(seed)
		l := all[r.IntN(len(all))]
		head := g.Expand(answers[r.IntN(len(answers))]) + " " + l.before
		secret, tail := g.Expand(l.secret), l.after+[]string{"", " ", "。" + answers[0]}[r.IntN(3)]
		if rest, isURL := strings.CutPrefix(secret, "https://"); isURL {
			head, secret = head+"https://", rest
		}
		channel := r.IntN(safety.ToolCall + 2)
		if channel >= safety.ToolCall {
			head, secret, tail = `{"text":"`+asArgument(head, r), asArgument(secret, r), asArgument(tail, r)+`"}`
		}
		if !refuses(c, channel, head+secret+tail) {
			t.Fatalf("seed %d: passed %q", seed, head+secret+tail)
		}
		released, refused := stream(t, c, channel, head+secret+tail, r, 1+r.IntN(40))
		if !refused || len(released) > len(head) {
			t.Fatalf("seed %d: refused = %t after releasing %q", seed, refused, released)
		}
		if _, refused := stream(t, c, channel, head+tail, r, 8); refused != refuses(c, channel, head+tail) {
			t.Fatalf("seed %d: the verdict on %q depends on the split", seed, head+tail)
		}
	}
}

func TestOrdinaryTextIsNotHeldBack(t *testing.T) {
	w := newChecker(t, deny).Watch(notInRequest)
	for _, tt := range []struct {
		delta string
		held  int
	}{{"Restart it now. ", 0}, {"請稍候。", 0}, {"See PRO", 3}, {"JECT-12", 10}, {"3!", 0}, {" ghp_abc", 7}, {"?", 0}} {
		if w.Write(safety.Text, []byte(tt.delta)); w.Held(safety.Text) != tt.held {
			t.Errorf("after %q, %d bytes are held, want %d", tt.delta, w.Held(safety.Text), tt.held)
		}
	}
}

func TestACredentialFromTheRequestOrBoilerplateMayBeRepeated(t *testing.T) {
	g := sensitivetest.New(1)
	for _, kind := range sensitivetest.Tokens() {
		known, other := g.Value(kind), g.Value(kind)
		for answer, want := range map[string]bool{"Use " + known + ".": false, known + " or " + other: true} {
			w := newChecker(t, nil).Watch(func(secret []byte) bool { return strings.Contains(known, string(secret)) })
			if w.Write(safety.Text, []byte(answer)); w.Finish() != want {
				t.Errorf("%s: refused = %t for %q", kind, !want, answer)
			}
			if got := refuses(newChecker(t, nil, "sample: "+known), safety.Text, answer); got != want {
				t.Errorf("%s, exempt: refused = %t for %q", kind, got, answer)
			}
		}
	}
}

func TestInterleavedChannelsAreSeparateTexts(t *testing.T) {
	w := newChecker(t, deny).Watch(notInRequest)
	w.Write(safety.ToolCall, []byte(`{"a":"PROJECT-123`))
	w.Write(safety.ToolCall+1<<20, []byte(`456`))
	if w.Check() {
		t.Fatal("two channels were joined")
	}
	if w.Write(safety.ToolCall, []byte(`456"}`)); !w.Check() {
		t.Error("another channel's delta hid a match")
	}
}

func TestBadDenyPatternsAreNamed(t *testing.T) {
	for _, expr := range []string{`(open`, `x*`} {
		if _, err := safety.New(nil, []string{"fine", expr}); err == nil || !strings.Contains(err.Error(), expr) {
			t.Errorf("New(%q) = %v", expr, err)
		}
	}
}

func FuzzSplit(f *testing.F) {
	for i, l := range leaks() {
		f.Add(sensitivetest.New(1).Expand(`a\u00e9\ud83d\ude00\n`+l.before+l.secret+l.after), uint64(i))
	}
	c := newChecker(f, deny)
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		for _, channel := range []int{safety.Text, safety.ToolCall} {
			if _, refused := stream(t, c, channel, text, rand.New(rand.NewPCG(seed, 1)), 7); refused != refuses(c, channel, text) {
				t.Errorf("channel %d: streamed, refused = %t", channel, refused)
			}
		}
	})
}

func FuzzDenyAgreesWithRegexp(f *testing.F) {
	for _, expr := range append(deny, `a.b`, `[^x]é$`, `\Bk\b`, `(?s)a.+?b`, `(?i)ǅ`) {
		f.Add(expr, "PROJECT-123456 blue heron a\nb é ok\ndo not ship")
	}
	f.Fuzz(func(t *testing.T, expr, text string) {
		re, err := regexp.Compile(expr)
		if err != nil || re.MatchString("") || refuses(newChecker(t, nil), safety.Text, text) {
			t.Skip()
		}
		if _, refused := stream(t, newChecker(t, []string{expr}), safety.Text, text, rand.New(rand.NewPCG(1, 1)), 3); refused != re.MatchString(text) {
			t.Errorf("refused = %t, but regexp says otherwise", refused)
		}
	})
}

func BenchmarkDelta(b *testing.B) {
	for name, deny := range map[string][]string{"credentials": nil, "and_deny": deny} {
		for _, language := range []string{"en", "zh"} {
			text := []byte(sensitivetest.New(1).Expand(strings.Join(sensitivetest.Answers(language), "")))
			b.Run(name+"/"+language, func(b *testing.B) {
				const delta = 6
				w, at := newChecker(b, deny).Watch(notInRequest), 0
				b.ReportAllocs()
				for b.Loop() {
					w.Write(safety.Text, text[at:at+delta])
					if w.Held(safety.Text); w.Check() {
						b.Fatal("refused")
					}
					at = (at + delta) % (len(text) - delta)
				}
			})
		}
	}
}

func BenchmarkShortAnswer(b *testing.B) {
	c, text := newChecker(b, nil), []byte(sensitivetest.Answers("en")[0])
	b.ReportAllocs()
	for b.Loop() {
		w := c.Watch(notInRequest)
		w.Write(safety.Text, text)
		w.Finish()
		w.Release()
	}
}
