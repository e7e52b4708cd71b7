package jsondoc_test

import (
	"bytes"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

func learned(tb testing.TB, src string) *jsondoc.Template {
	tb.Helper()
	var doc jsondoc.Doc
	if err := doc.Parse([]byte(src)); err != nil {
		tb.Fatal(err)
	}
	template := new(jsondoc.Template)
	template.Learn(doc.Root().Get("text"), doc.Root().Get("pad"))
	return template
}

func TestTemplateMatchesOnlyTheSameShape(t *testing.T) {
	for _, tt := range []struct{ earlier, later, want string }{
		{`{"text":"a","n":1}`, `{"text":"b\n\u00e9\"","n":1}`, `"b\n\u00e9\""`},
		{`{"text":"a","pad":"x"}`, `{"text":"","pad":"yy"}`, `""`},
		{`{"pad":"x","text":"a"}`, `{"pad":"yy","text":"b"}`, `"b"`},
		{`{"text":"a","n":1  }`, `{"text":"b","n":1     }`, `"b"`},
		{`{"text":"a","n":1}`, `{"text":"a","n":2}`, ""},
		{`{"text":"a"}`, `{"text":"a","more":"b"}`, ""},
		{`{"text":"a"}`, `{"text":null}`, ""},
		{`{"text":"a"}`, `{"text":"\x"}`, ""},
		{`{"text":1}`, ``, ""},
	} {
		if got := learned(t, tt.earlier).Match([]byte(tt.later)); string(got) != tt.want {
			t.Errorf("after %s, Match(%s) = %s, want %s", tt.earlier, tt.later, got, tt.want)
		}
	}
}

func FuzzTemplateAgreesWithTheParser(f *testing.F) {
	template := learned(f, `{"text":"a","n":1,"pad":"x"}`)
	f.Add([]byte(`{"text":"\ud83d\\","n":1,"pad":"\/"}`))
	f.Fuzz(func(t *testing.T, src []byte) {
		var doc jsondoc.Doc
		if got := template.Match(src); got != nil && (doc.Parse(src) != nil || !bytes.Equal(got, doc.Root().Get("text").Raw())) {
			t.Errorf("Match(%q) = %s, which the parser does not find", src, got)
		}
	})
}
