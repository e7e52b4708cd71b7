package classify

import (
	"slices"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/intent/internal/model"
	"github.com/signalbox-router/signalbox/services/intent/internal/token"
)

const (
	lessonPasses = 5
	// lessonMargin is the log-odds by which an example's intent must come to lead.
	lessonMargin = 4
	// familiarShare is how much a feature that the model knows is moved, against one
	// that it does not. A team's own words so take most of each correction, and
	// ordinary requests are left as they were.
	familiarShare = 0.1
)

// lessons are what a team's labelled examples add to the built-in model.
type lessons struct {
	// exact holds the intent of each example, by its wording.
	exact map[uint64]intentv1.Intent
	// weights are added to the model's, by feature.
	weights map[uint32]*model.Scores
}

// learn makes the least change that gets each example right (passive-aggressive learning).
func (c *Classifier) learn(examples []config.Example) lessons {
	l := lessons{make(map[uint64]intentv1.Intent), make(map[uint32]*model.Scores)}
	t := c.turns.New().(*turn)
	for range lessonPasses {
		for _, e := range examples {
			t.read(e.Text)
			l.exact[wording(t.Tokens)] = intentNamed(e.Intent)
			l.correct(c.model, t.x, model.ClassOf(intentNamed(e.Intent)))
		}
	}
	return l
}

func (l lessons) correct(m *model.Model, x *model.Extractor, right model.Class) {
	scores := m.Score(x)
	l.addTo(&scores, x)
	scores[right] -= lessonMargin
	rival := scores.Best()
	if rival == right {
		return
	}
	features := slices.DeleteFunc(slices.Clone(x.Features), func(f model.Feature) bool { return f.Group != model.Wording })
	shares, total := make([]float32, len(features)), float32(0)
	for i, f := range features {
		if shares[i] = 1; m.Knows(f) {
			shares[i] = familiarShare
		}
		total += shares[i]
	}
	// Each step both lifts the right class and lowers its rival.
	step := (scores[rival] - scores[right]) / (2 * total * x.Scales[model.Wording])
	for i, f := range features {
		if l.weights[f.Key] == nil {
			l.weights[f.Key] = new(model.Scores)
		}
		l.weights[f.Key][right] += step * shares[i]
		l.weights[f.Key][rival] -= step * shares[i]
	}
}

func (l lessons) addTo(scores *model.Scores, x *model.Extractor) {
	for _, f := range x.Features {
		if w := l.weights[f.Key]; w != nil {
			scores.Add(w, x.Scales[f.Group])
		}
	}
}

// apply corrects a verdict that came from the built-in scores.
func (l lessons) apply(v *Verdict, t *turn, scores model.Scores) {
	if len(l.exact) == 0 {
		return
	}
	if intent, ok := l.exact[wording(t.Tokens)]; ok {
		v.Intent, v.Confidence, v.Stage = intent, 1, intentv1.Stage_STAGE_TEAM
		return
	}
	l.addTo(&scores, t.x)
	chances := scores.Chances()
	best := chances.Best()
	if best.Intent() != v.Intent {
		v.Intent, v.Stage = best.Intent(), intentv1.Stage_STAGE_TEAM
	}
	v.Confidence = chances[best]
}

// wording identifies a text whatever its letter case, script, spacing and marks.
func wording(tokens []token.Token) (id uint64) {
	for i := range tokens {
		if t := &tokens[i]; t.Kind != token.Symbol && t.Kind != token.Part {
			id = (id + uint64(t.Word)) * 0x9E3779B97F4A7C15
		}
	}
	return id
}
