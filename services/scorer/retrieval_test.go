package scorer_test

import (
	"os"
	"strings"
	"testing"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
)

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func learnRunbooks(r replica) map[string]*scorerv1.Document {
	docs := make(map[string]*scorerv1.Document)
	for _, part := range strings.Split(readFile(r.t, "testdata/knowledge/runbooks.md"), "\n<!-- ")[1:] {
		name, text, _ := strings.Cut(part, " -->\n")
		docs[name] = r.add(&draft{Text: text})
	}
	return docs
}

func TestQuestionsFindTheirRunbooksWithNoModel(t *testing.T) {
	r := openReplica(t, "{}", databasetest.SQLite(t))
	docs := learnRunbooks(r)
	var asked, found, first, matched, mismatched, unrelated, falselyMatched float64
	for line := range strings.Lines(readFile(t, "testdata/knowledge/questions.tsv")) {
		name, question, ok := strings.Cut(strings.TrimSpace(line), "\t")
		if !ok {
			continue
		}
		playbook := r.playbookFor(question)
		if name == "-" {
			if unrelated++; playbook != "" {
				falselyMatched++
				t.Logf("sets has_playbook: %s", question)
			}
			continue
		}
		if asked++; r.finds(question, docs[name]) {
			found++
			if r.search(question).GetPassages()[0].GetDocumentId() == docs[name].GetId() {
				first++
			}
		} else {
			t.Logf("does not find %s: %s", name, question)
		}
		if playbook == address(docs[name]) {
			matched++
		} else if playbook != "" {
			mismatched++
			t.Logf("matches another playbook: %s", question)
		}
	}
	t.Logf("%.0f questions: in the top five %.1f%%, first %.1f%%; has_playbook by the right one %.1f%%, by another %.1f%%",
		asked, 100*found/asked, 100*first/asked, 100*matched/asked, 100*mismatched/asked)
	t.Logf("%.0f unrelated: has_playbook %.1f%%", unrelated, 100*falselyMatched/unrelated)
	if found/asked < 0.9 || falselyMatched/unrelated >= 0.05 || matched/asked < 0.3 {
		t.Error("want 90% in the top five, and has_playbook for 30% of the questions and under 5% of the unrelated")
	}
}

func TestARunbooksOwnTitleMatchesIt(t *testing.T) {
	r := openReplica(t, "{}", databasetest.SQLite(t))
	for name, doc := range learnRunbooks(r) {
		if got := r.playbookFor(doc.GetTitle()); got != address(doc) {
			t.Errorf("%q matches %q, want %s", doc.GetTitle(), got, name)
		}
	}
}
