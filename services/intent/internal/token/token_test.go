package token

import (
	"slices"
	"testing"
)

func split(text string) []Token { return Append(nil, text, 0, len(text)) }

func TestKinds(t *testing.T) {
	for text, want := range map[string][]Kind{
		"把pod重啟?":        {Han, Word, Han, Han, Symbol},
		"3 512Mi v2 1.4": {Number, Quantity, Version, Version},
		"log-shipper":    {Name, Part, Part},
		"PodDown":        {Camel, Part, Part},
		"LOG_LEVEL":      {Variable, Part, Part},
		"--dry-run x.":   {Flag, Part, Part, Word, Symbol},
	} {
		var got []Kind
		for _, token := range split(text) {
			got = append(got, token.Kind)
		}
		if !slices.Equal(got, want) {
			t.Errorf("kinds of %q = %v, want %v", text, got, want)
		}
	}
}

func TestVariantsShareAStem(t *testing.T) {
	for a, b := range map[string]string{
		"scaling": "SCALE", "stopped": "stop", "retries": "retry", "擴": "扩", "ｐｏｄ": "pod", "don’t": "dont", "re\u200bstart": "restart",
	} {
		if x, y := split(a), split(b); len(x) != 1 || x[0].Stem != y[0].Stem {
			t.Errorf("%q is %v, but %q is %v", a, x, b, y)
		}
	}
}

func FuzzTokensStayInOrderAndInRange(f *testing.F) {
	f.Add("kubectl -n a/b.c 重啟 \xff--")
	f.Fuzz(func(t *testing.T, text string) {
		var end int32
		for _, token := range split(text) {
			if token.Kind != Part && token.Start < end || token.Start >= token.End || int(token.End) > len(text) {
				t.Fatalf("token %v of %q, after offset %d", token, text, end)
			}
			end = token.End
		}
	})
}
