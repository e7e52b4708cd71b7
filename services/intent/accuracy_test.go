package intent_test

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"testing"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/services/intent/eval"
	"github.com/signalbox-router/signalbox/services/intent/internal/train"
)

func TestAccuracyOnRowsThatWereNotTrainedOn(t *testing.T) {
	corpus, err := train.Load(os.DirFS("corpus/train"))
	if err != nil {
		t.Fatal(err)
	}
	trained := make(map[string]bool)
	for _, e := range corpus {
		trained[e.Text] = true
	}
	for name, path := range map[string]string{"test": "corpus/test.jsonl", "development": "../../../shared/eval/intent-dev.jsonl"} {
		t.Run(name, func(t *testing.T) {
			file, err := os.Open(path)
			if errors.Is(err, fs.ErrNotExist) && name == "development" {
				t.Skip("the development set is not part of the repository")
			} else if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			rows, err := eval.Read(file)
			if err != nil {
				t.Fatal(err)
			}
			for _, row := range rows {
				if trained[row.Text] {
					t.Errorf("line %d is also in the training corpus", row.Line)
				}
			}
			checkAccuracy(t, rows)
			checkMayDiagnose(t, rows)
		})
	}
}

func checkAccuracy(t *testing.T, rows []eval.Row) {
	s, confidence := newService(t, "{}"), 0.0
	report, err := eval.Run(rows, func(text string) (intentv1.Intent, error) {
		resp := ask(t, s, text)
		confidence += resp.Confidence / float64(len(rows))
		return resp.Intent, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("accuracy %.3f, macro-F1 %.3f, mean confidence %.3f", report.Accuracy, report.MacroF1, confidence)
	for _, l := range report.Languages {
		if t.Logf("%s: %d of %d", l.Lang, l.Correct, l.Rows); l.Accuracy < 0.9 {
			t.Errorf("accuracy in %s = %.3f, want 0.9 or more", l.Lang, l.Accuracy)
		}
	}
	if math.Abs(confidence-report.Accuracy) > 0.06 {
		t.Errorf("mean confidence %.3f is far from the accuracy %.3f", confidence, report.Accuracy)
	}
}

func checkMayDiagnose(t *testing.T, rows []eval.Row) {
	s := newService(t, "{}")
	total, kept := make(map[bool]float64), make(map[bool]float64)
	for _, row := range rows {
		diagnose := row.Intent == intentv1.Intent_DIAGNOSE
		if total[diagnose]++; ask(t, s, row.Text).MayDiagnose {
			kept[diagnose]++
		}
	}
	t.Logf("may_diagnose: %v of %v DIAGNOSE rows, %v of %v others", kept[true], total[true], kept[false], total[false])
	if kept[true] < 0.94*total[true] || kept[false] > 0.07*total[false] {
		t.Error("want may_diagnose on 94% or more of DIAGNOSE rows, and on at most 7% of the others")
	}
}
