package learn

import (
	"slices"
	"strings"
	"testing"
)

func TestTakesOnlyWellFormedFacts(t *testing.T) {
	for answer, want := range map[string][]string{
		"```json\n{\"facts\": [\"The  gateway\\nis in Lisbon.\"]}\n```":                      {"The gateway is in Lisbon."},
		`{"facts": ["fact one", "fact one", "none", "fact two", "fact three", "fact four"]}`: {"fact one", "fact two", "fact three"},
		`{"facts": ["` + strings.Repeat("a", 501) + `"]}`:                                    nil,
		`{"facts": ["The gateway is in Lis`:                                                  nil,
		`{"facts": "The gateway is in Lisbon."}`:                                             nil,
		"The gateway is in Lisbon.":                                                          nil,
	} {
		if got := factsIn(answer); !slices.Equal(got, want) {
			t.Errorf("factsIn(%.60q) = %q, want %q", answer, got, want)
		}
	}
}

func TestAFullQueueDropsExchanges(t *testing.T) {
	l := &Learner{queue: make(chan Exchange, 1)}
	l.Later(Exchange{Question: strings.Repeat("a", 1<<20)})
	l.Later(Exchange{Question: "dropped"})
	if kept := (<-l.queue).Question; kept[0] != 'a' || len(kept) > 9<<10 || len(l.queue) > 0 {
		t.Errorf("kept %d bytes, and %d more exchanges", len(kept), len(l.queue))
	}
}
