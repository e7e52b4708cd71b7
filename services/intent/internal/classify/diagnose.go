package classify

import (
	"strings"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/services/intent/internal/clause"
	"github.com/signalbox-router/signalbox/services/intent/internal/lexicon"
	"github.com/signalbox-router/signalbox/services/intent/internal/model"
)

const (
	// realChance is the chance of DIAGNOSE from which a turn stays local. It is low,
	// because a request kept local in error costs less than one that is let out.
	realChance = 0.1
	// partChance is the same for a part of a turn, which is judged out of context.
	partChance = 0.5

	// maxSpots bounds the unread sentences that are judged, and spotReach how far
	// each runs on either side of its cue.
	maxSpots  = 12
	spotReach = 100
)

var diagnose = model.ClassOf(intentv1.Intent_DIAGNOSE)

// clauseDiagnoses finds a second request beside the one that won, as in "restart
// it and tell me why it crashed". It replaces the turn's features.
func (c *Classifier) clauseDiagnoses(t *turn) bool {
	if len(t.Clauses) < 2 {
		return false
	}
	for i, part := range t.Clauses {
		if part.Role != clause.Asked && part.Role != clause.Background || !asksForDiagnosis(part, &t.Terms[part.From]) {
			continue
		}
		alone := [1]clause.Clause{t.Clauses[i]}
		alone[0].Role = clause.Asked
		if t.x.Extract(t.Reading, alone[:], nil); c.likelyDiagnoses(t) {
			return true
		}
	}
	return false
}

// asksForDiagnosis leaves out a bare symptom, which is only the reason for a request.
func asksForDiagnosis(c clause.Clause, first *clause.Term) bool {
	asks := first.Is(lexicon.Ask) || c.Traits&(lexicon.Question|lexicon.Command) != 0
	return c.Traits&lexicon.Diagnosis != 0 || asks && c.Traits&lexicon.Report != 0
}

func (c *Classifier) likelyDiagnoses(t *turn) bool {
	scores := c.model.Score(t.x)
	return scores.Chances()[diagnose] >= partChance
}

// unreadDiagnoses sweeps the middle of long prose for cues, and judges the sentence
// around each. With too many to judge, it errs on the side of privacy.
func (c *Classifier) unreadDiagnoses(t *turn) bool {
	if len(t.Unread) == 0 {
		return false
	}
	spot := c.turns.Get().(*turn)
	defer c.turns.Put(spot)
	spots := 0
	for _, span := range t.Unread {
		for rest := t.Text[span.From:span.To]; ; spots++ {
			at := cues.find(rest)
			if at < 0 {
				break
			}
			from, to := sentenceAround(rest, at)
			if spot.read(rest[from:to]); spots == maxSpots || c.likelyDiagnoses(spot) || c.clauseDiagnoses(spot) {
				return true
			}
			rest = rest[to:]
		}
	}
	return false
}

// sentenceAround returns a range that holds text[at].
func sentenceAround(text string, at int) (from, to int) {
	from, to = max(at-spotReach, 0), min(at+spotReach, len(text))
	for _, stop := range [...]string{". ", "? ", "! ", "。", "？", "！"} {
		if i := strings.LastIndex(text[from:at], stop); i >= 0 {
			from += i + len(stop)
		}
		if i := strings.Index(text[at:to], stop); i >= 0 {
			to = at + i + len(stop)
		}
	}
	return from, to
}
