package lexicon

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/signalbox-router/signalbox/services/intent/internal/token"
)

func TestMatchFindsWholeWordsInAnySpelling(t *testing.T) {
	l, err := BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"Rolled back": "rollback", "roll-back": "rollback", "回滾": "rollback", "回滚": "rollback", "rolback": "rollback",
		"logs": "log", "log level": "setting", "log-shipper": "name", "login": "", "catalog": "", "v1.2": "version",
	} {
		got := ""
		if c, _ := l.Match(token.Append(nil, text, 0, len(text))); c != nil {
			got = c.Name
		}
		if got != want {
			t.Errorf("Match(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLoadRefusesAmbiguity(t *testing.T) {
	for file, want := range map[string]string{
		"[a]\nscale\n[b]\nscaled": "in both [a] and [b]",
		"[a]\n[a]":                "repeated",
		"[a] shiny":               "unknown trait",
		"scale":                   "before any",
	} {
		if _, err := Load(fstest.MapFS{"words/x.txt": {Data: []byte(file)}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Load(%q) = %v, want %q", file, err, want)
		}
	}
}

func TestEachTraitHasItsName(t *testing.T) {
	if last := Traits(1) << (len(traitNames) - 1); last != OffTopic {
		t.Errorf("the last name is for the trait %b, want %b", last, OffTopic)
	}
}
