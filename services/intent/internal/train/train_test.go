package train

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/services/intent/eval"
	"github.com/signalbox-router/signalbox/services/intent/internal/model"
)

func TestTheEmbeddedModelIsCurrent(t *testing.T) {
	examples, err := Load(os.DirFS("../../corpus/train"))
	if err != nil {
		t.Fatal(err)
	}
	embedded, err := model.BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	have := make(map[uint32]model.Row)
	for _, row := range embedded.Rows() {
		have[row.Key] = row
	}
	rows, _ := Fit(examples)
	differ := max(len(have)-len(rows), 0)
	for _, row := range rows {
		for c, w := range row.Weights {
			// Architectures round differently.
			if d := int(w) - int(have[row.Key].Weights[c]); d < -1 || d > 1 {
				differ++
				break
			}
		}
	}
	if differ > len(rows)/200 {
		t.Errorf("%d of %d features differ; run go generate ./services/intent/...", differ, len(rows))
	}
}

func TestLoadNamesABadLine(t *testing.T) {
	_, err := Load(fstest.MapFS{"en-chat.tsv": {Data: []byte("QUERY\tlist pods\nREBOOT\tnow\n")}})
	if err == nil || !strings.HasPrefix(err.Error(), "en-chat.tsv:2:") {
		t.Errorf("Load() = %v, want the file and line", err)
	}
}

func TestHoldOutHidesATopicInEveryLanguage(t *testing.T) {
	examples, err := Load(fstest.MapFS{
		"zh-Hans-a.tsv": {Data: []byte("SCALE\t扩容")},
		"zh-Hant-a.tsv": {Data: []byte("SCALE\t擴容")},
		"en-b.tsv":      {Data: []byte("QUERY\tlist pods")},
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, scores := range HoldOut(examples) {
		if scores.Best().Intent() == examples[i].Intent {
			t.Errorf("%q got an intent that only its own topic has", examples[i].Text)
		}
	}
}

func TestCalibrateMatchesConfidenceToAccuracy(t *testing.T) {
	examples, scores := make([]Example, 100), make([]model.Scores, 100)
	for i := range examples {
		examples[i].Row = eval.Row{Intent: intentv1.Intent_RESTART}
		scores[i][min(i/70, 1)] = 6
	}
	var scaled model.Scores
	scaled.Add(&scores[0], Calibrate(examples, scores))
	if got := scaled.Chances()[0]; got < 0.68 || got > 0.72 {
		t.Errorf("confidence = %v, want the 0.7 that were right", got)
	}
}
