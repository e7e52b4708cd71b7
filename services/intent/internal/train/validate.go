package train

import (
	"math"
	"slices"

	"github.com/signalbox-router/signalbox/services/intent/internal/model"
)

const folds = 6

// HoldOut scores each example with a model that saw nothing of its topic. Holding
// out single rows would flatter it, since many have a twin in another script.
func HoldOut(examples []Example) []model.Scores {
	var topics []string
	for _, e := range examples {
		topics = append(topics, e.Topic)
	}
	slices.Sort(topics)
	topics = slices.Compact(topics)

	scores := make([]model.Scores, len(examples))
	for fold := range folds {
		held := func(e Example) bool { return slices.Index(topics, e.Topic)%folds == fold }
		m := model.New(Fit(slices.DeleteFunc(slices.Clone(examples), held)))
		for i, e := range examples {
			if held(e) {
				scores[i] = m.Score(&model.Extractor{Features: e.features, Scales: e.scales})
			}
		}
	}
	return scores
}

// Calibrate returns the factor on held-out scores that makes the right intents likeliest.
func Calibrate(examples []Example, scores []model.Scores) (best float32) {
	most := math.Inf(-1)
	for percent := 20; percent <= 300; percent += 2 {
		factor, likelihood := float32(percent)/100, 0.0
		for i, e := range examples {
			var scaled model.Scores
			scaled.Add(&scores[i], factor)
			likelihood += math.Log(float64(scaled.Chances()[model.ClassOf(e.Intent)]))
		}
		if likelihood > most {
			best, most = factor, likelihood
		}
	}
	return best
}
