// Package classify judges one user turn, with the built-in model and what a team
// has taught it.
//
// A team's words can change the intent, and can add a chance of DIAGNOSE, but they
// do not take it from a text that speaks of a fault or asks for its cause.
package classify

import (
	"sync"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/intent/internal/clause"
	"github.com/signalbox-router/signalbox/services/intent/internal/lexicon"
	"github.com/signalbox-router/signalbox/services/intent/internal/model"
)

// Sure is the confidence below which a second opinion is worth its cost.
const Sure = 0.5

// A Verdict is what one turn asks for.
type Verdict struct {
	Intent     intentv1.Intent
	Confidence float32
	Stage      intentv1.Stage
	// Evidence holds parts of the text, strongest first.
	Evidence    []string
	MayDiagnose bool
	// FollowUp means that the turn has no intent of its own, like "and in staging?".
	FollowUp bool
}

// A Classifier is safe for concurrent use.
type Classifier struct {
	model    *model.Model
	keywords keywords
	lessons  lessons
	turns    sync.Pool
}

// A turn is the scratch space for judging one text.
type turn struct {
	*clause.Reading
	x      *model.Extractor
	credit []float32
}

// New returns a classifier that has learnt a team's keywords and examples.
func New(team config.Intent) (*Classifier, error) {
	words, err := lexicon.BuiltIn()
	if err != nil {
		return nil, err
	}
	c := new(Classifier)
	if c.model, err = model.BuiltIn(); err != nil {
		return nil, err
	}
	c.turns.New = func() any { return &turn{Reading: clause.NewReading(words), x: model.NewExtractor(words)} }
	if c.keywords, err = newKeywords(team.Keywords); err != nil {
		return nil, err
	}
	c.lessons = c.learn(team.Examples)
	return c, nil
}

// Classify judges a text. Of a very long one, it looks at both ends.
func (c *Classifier) Classify(text string) Verdict {
	t := c.turns.Get().(*turn)
	defer c.release(t)
	t.read(text)
	v, framed := c.frame(t)
	// A fact or an alert may be asked about at the end of a story of symptoms.
	if framed && v.Intent != intentv1.Intent_QUERY && v.Intent != intentv1.Intent_ALERT_TRIAGE {
		v.MayDiagnose = v.MayDiagnose || c.keywords.diagnose(t.Reading) || c.sweep(t.Text, t.Prose, requestsOnly)
		return v
	}
	whole := c.judge(t)
	mayDiagnose := v.MayDiagnose || whole.MayDiagnose || c.sweep(t.Text, t.Unread, symptomsToo)
	if !framed {
		v = whole
	}
	v.MayDiagnose = mayDiagnose
	return v
}

// judge gives the verdict on what was read and extracted.
func (c *Classifier) judge(t *turn) Verdict {
	scores := c.model.Score(t.x)
	chances := scores.Chances()
	best := chances.Best()
	v := Verdict{Intent: best.Intent(), Confidence: chances[best], Stage: intentv1.Stage_STAGE_BUILT_IN}
	c.lessons.apply(&v, t, scores)
	c.keywords.apply(&v, t.Reading)
	// Doubt that came only from not knowing a team's words ends with their ruling.
	if v.Stage != intentv1.Stage_STAGE_TEAM || chances[diagnose] >= Sure || t.Has(clause.Asked, lexicon.Diagnosis|lexicon.Report) {
		v.MayDiagnose = v.MayDiagnose || t.hasRealChance(&chances)
	}
	if v.Evidence == nil {
		v.Evidence = c.evidence(t, model.ClassOf(v.Intent))
	}
	var echoes bool
	if v.Stage == intentv1.Stage_STAGE_BUILT_IN {
		v.FollowUp, echoes = isFollowUp(&v, t.Reading)
	}
	if echoes && chances[diagnose] < unmistakable { // its chance is that of the turn which it repeats
		v.MayDiagnose = false
		return v
	}
	v.MayDiagnose = v.MayDiagnose || v.Intent == intentv1.Intent_DIAGNOSE || c.clauseDiagnoses(t)
	return v
}

// release keeps the pool from holding on to a caller's text.
func (c *Classifier) release(t *turn) {
	t.Text = ""
	c.turns.Put(t)
}

func (t *turn) read(text string) {
	if half := clause.MaxText/2 - 1; len(text) > clause.MaxText {
		text = text[:half] + "\n" + text[len(text)-half:]
	}
	t.Read(text)
	t.x.Extract(t.Reading, t.Clauses, t.Pastes)
}

func intentNamed(name string) intentv1.Intent { return intentv1.Intent(intentv1.Intent_value[name]) }
