package scorer_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
)

// readLabelled reads rows of a label, a tab and a text. The label has "s" for
// each service and "m" for each metric, then any of N (namespaces), C (clusters),
// S (stateful), D (database), ! (critical), P (playbook) and A (approvers).
func readLabelled(t testing.TB, path string) (texts []string, contexts []*scorerv1.Context) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line[0] == '#' {
			continue
		}
		label, text, ok := strings.Cut(strings.TrimSpace(line), "\t")
		if !ok || strings.Trim(label, "-smNCSD!PA") != "" {
			t.Fatalf("%s: cannot read %q", path, line)
		}
		has := func(letter string) *bool { return new(strings.Contains(label, letter)) }
		c := &scorerv1.Context{
			AffectedServices: make([]string, strings.Count(label, "s")), Metrics: make([]string, strings.Count(label, "m")),
			CrossNamespace: has("N"), CrossCluster: has("C"), StatefulResource: has("S"), DatabaseOperation: has("D"),
			HasPlaybook: has("P"), RequiresMultisig: has("A"),
		}
		if *has("!") {
			c.Severity = new("CRITICAL")
		}
		texts, contexts = append(texts, text), append(contexts, c)
	}
	return texts, contexts
}

func sameFactors(a, b *scorerv1.ScoreResponse) bool {
	return slices.EqualFunc(a.GetFactors(), b.GetFactors(), func(a, b *scorerv1.Factor) bool {
		return a.GetName() == b.GetName() && a.GetWeight() == b.GetWeight()
	})
}

func describe(resp *scorerv1.ScoreResponse) string {
	text := fmt.Sprint(resp.GetScore())
	for _, f := range resp.GetFactors() {
		text += fmt.Sprintf(" %s%q", f.GetName(), f.GetEvidence())
	}
	return text
}

func TestScoresOfLabelledTexts(t *testing.T) {
	s := newService(t, "{}")
	for _, set := range []struct {
		file  string
		exact float64
	}{{"development.tsv", 0.97}, {"chat-and-tickets.tsv", 0.95}} {
		t.Run(set.file, func(t *testing.T) {
			texts, contexts := readLabelled(t, "testdata/complexity/"+set.file)
			var same, exact, near float64
			for i, text := range texts {
				got, want := score(t, s, text, nil), score(t, s, "", contexts[i])
				if sameFactors(got, want) {
					same++
				} else {
					t.Logf("%s\n got %s\nwant %s", text, describe(got), strings.NewReplacer(`""`, "_", "[]", "").Replace(describe(want)))
				}
				switch got.GetScore() - want.GetScore() {
				case 0:
					exact++
					fallthrough
				case -1, 1:
					near++
				}
			}
			n := float64(len(texts))
			t.Logf("%.0f rows: every factor %.1f%%, exact %.1f%%, within one %.1f%%", n, 100*same/n, 100*exact/n, 100*near/n)
			if exact/n < set.exact || near/n < 0.97 {
				t.Errorf("want %.0f%% exact and 97%% within one", 100*set.exact)
			}
		})
	}
}

func TestFactorsOfTheOutsideDevelopmentSet(t *testing.T) {
	s := newService(t, "{}")
	for _, r := range readRows(t, outsideSets+"complexity-dev.jsonl") {
		if got := score(t, s, r.Text, nil); got.GetScore() != r.Score || !sameFactors(got, score(t, s, "", r.context(t))) {
			t.Errorf("%s\n got %s\nwant %d %s", r.Text, describe(got), r.Score, r.Context)
		}
	}
}
