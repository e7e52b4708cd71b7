package chunk_test

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/signalbox-router/signalbox/services/scorer/internal/chunk"
)

func TestCutsAlongStructure(t *testing.T) {
	type passages = []chunk.Passage
	for _, tt := range []struct {
		name  string
		got   chunk.Document
		title string
		want  passages
	}{
		{"nested headings", chunk.Markdown("", "# Disk\r\nintro\r\n## Fix ##\r\n### Fast\r\none\r\n\r\ntwo\r\n## C#\r\nthree"), "Disk",
			passages{{"", "intro"}, {"Fix > Fast", "one\n\ntwo"}, {"C#", "three"}}},
		{"a comment in code is no heading", chunk.Markdown("T", "````sh\n# stop\n\n```\n````\n## Next\nx"), "T",
			passages{{"", "````sh\n# stop\n\n```\n````"}, {"Next", "x"}}},
		{"a given title keeps the text's own as a heading", chunk.Markdown("a.md", "# Disk\nx"), "a.md", passages{{"Disk", "x"}}},
		{"front matter", chunk.Markdown("", "---\ntitle: \"Disk\"\n---\n# Steps\nx"), "Disk",
			passages{{"", "---\ntitle: \"Disk\"\n---"}, {"Steps", "x"}}},
		{"a heading alone", chunk.Markdown("", "# Ask Mei"), "Ask Mei", passages{{"", "Ask Mei"}}},
		{"plain text", chunk.Text("", "Disk\n====\n# root prompt\n\nSteps\n-----\nx"), "Disk", passages{{"", "# root prompt"}, {"Steps", "x"}}},
		{"first words as the title", chunk.Text("", "先停排程。再重啟。"), "先停排程", passages{{"", "先停排程。再重啟。"}}},
		{"a page", chunk.HTML("", `<title>Wiki</title><style>p{}</style><nav><nav>a</nav>b</nav><h1>Disk <i>full</i></h1>
			<p>Run <b>du</b>, then &lt;wait&gt;.<h2>Steps</h2><ol><li>one<li>two</ol><pre>a
  b</pre><table><tr><td>k<td>v<tr><td>k2<td>v2</table><script>alert("<p>")</script>`), "Disk full",
			passages{{"", "Run du, then <wait>."}, {"Steps", "one\ntwo\n\na\n  b\n\nk | v\nk2 | v2"}}},
		{"a page with no heading", chunk.HTML("", "<title> Wiki </title>x"), "Wiki", passages{{"", "x"}}},
	} {
		if want := (chunk.Document{Title: tt.title, Passages: tt.want}); !reflect.DeepEqual(tt.got, want) {
			t.Errorf("%s:\n got %q\nwant %q", tt.name, tt.got, want)
		}
	}
}

func checkBounds(t *testing.T, doc chunk.Document) (all string) {
	t.Helper()
	var text strings.Builder
	for _, p := range doc.Passages {
		if len(p.Text) > chunk.MaxPassage || strings.TrimSpace(p.Text) == "" || !utf8.ValidString(doc.Title+p.Heading+p.Text) {
			t.Fatalf("the passage %q is empty, too long or not UTF-8", p)
		}
		text.WriteString(p.Text)
	}
	return strings.Join(strings.Fields(text.String()), "")
}

func TestNoTextIsLostOrRepeated(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"word ", "x", "磁碟", "。", ". ", "\n", "\n\n", "```\n", "    "}
	for range 300 {
		var text strings.Builder
		for range random.IntN(40) {
			text.WriteString(strings.Repeat(pieces[random.IntN(len(pieces))], 1+random.IntN(1<<random.IntN(11))))
		}
		want := strings.Join(strings.Fields(text.String()), "")
		for _, cut := range []func(string, string) chunk.Document{chunk.Markdown, chunk.Text, chunk.HTML} {
			if got := checkBounds(t, cut("", text.String())); got != want {
				t.Fatalf("%q became %q", text.String(), got)
			}
		}
	}
}

func TestAnyDepthOfNestingIsRead(t *testing.T) {
	if got := checkBounds(t, chunk.HTML("", strings.Repeat("<div><b>", 100_000)+"deep")); got != "deep" {
		t.Errorf("got %q", got)
	}
}

func FuzzCut(f *testing.F) {
	f.Add("---\ntitle: t\n---\n# a\nb\n===\n```\n# c\n~~~")
	f.Add("<h1>a<pre>b<br></h2><svg><svg/>&#0;</svg><td>")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		for _, cut := range []func(string, string) chunk.Document{chunk.Markdown, chunk.Text, chunk.HTML} {
			checkBounds(t, cut("", text))
			checkBounds(t, cut("", strings.Repeat(text, 2000/(1+len(text))+1)))
		}
	})
}
