package lex

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryListedPhraseIsOneTokenOfItsOwnClass(t *testing.T) {
	var s Scanner
	for phrase, as := range listed(grammar + verbs + things + names) {
		s.Reset(phrase)
		if tokens := s.Sentence(); as.class == None || len(tokens) != 1 || tokens[0].Class != as.class {
			t.Errorf("%q, listed in class %d, is read as %+v", phrase, as.class, tokens)
		}
		if as.class == Metric && as.metric >= 64 {
			t.Errorf("%q is past the last metric that a mask can hold", phrase)
		}
	}
}

func TestTheTableHasRoomToSpare(t *testing.T) {
	used := 0
	for _, e := range words {
		used += min(int(e.check), 1)
	}
	if used > len(words)/2 || Break > 63 {
		t.Errorf("%d of %d slots and %d of 64 classes are used", used, len(words), Break+1)
	}
}

func TestWordsAreClassedByTheirShape(t *testing.T) {
	var s Scanner
	for text, want := range map[string][]Class{
		"Cross-Cluster ERROR_RATE":         {AcrossClusters, Metric},
		"rolled back isn’t geo's":          {Operate, Negator, Unknown, Of},
		"geo-7d9f-x2k web-2 cart-v2":       {Instance, Instance, Service},
		"quokka-db cluster-b us-east-1":    {Unknown, Database, Cluster, Place, Place},
		"1.4.2 v3 200Gi DB_HOST":           {Version, Version, Number, Filler},
		"PostgresqlHighErrorRate":          {Engine, Filler, Metric},
		"see https://db/pvc /var/lib/pg":   {Look, Common},
		"重啟奀奀服務的伺服器":                       {Operate, Unknown, ServiceNoun, Of, Pod},
		"sts/quokka -n shop-floor \xff -A": {StatefulSet, Unknown, Filler, Namespace, Unknown, AcrossNamespaces},
	} {
		s.Reset(text)
		var got []Class
		for _, token := range s.Sentence() {
			got = append(got, token.Class)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q has the classes %d, want %d", text, got, want)
		}
	}
}

func TestALongSentenceLosesNoWord(t *testing.T) {
	var s Scanner
	s.Reset(strings.Repeat("HighCpuLoadOnRedis pod ", 1000))
	pods := 0
	for tokens := s.Sentence(); len(tokens) > 0; tokens = s.Sentence() {
		for _, token := range tokens {
			if token.Class == Pod {
				pods++
			}
		}
	}
	if pods != 1000 {
		t.Errorf("found %d pods", pods)
	}
}
