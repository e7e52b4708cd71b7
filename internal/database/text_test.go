package database

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzEscape(f *testing.F) {
	for _, seed := range []string{"", "值班", "\x00", "\x0100", "a\x01", "\xe5\x80", "\uFFFD\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if stored := escape(s); !utf8.ValidString(stored) || strings.Contains(stored, "\x00") || unescape(stored) != s {
			t.Errorf("%q is stored as %q, and read as %q", s, stored, unescape(stored))
		}
	})
}
