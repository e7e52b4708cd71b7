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
	// namedChance is the same for a query that speaks of logs, health or causes.
	namedChance = 0.02
	// partChance is the same for a part of a turn, which is judged out of context.
	partChance = 0.5
	// bareAsk is the most terms in a request that does not say what it is about.
	bareAsk = 2

	// maxSpots bounds the unread sentences that are judged, and spotReach how far
	// each runs on either side of its cue.
	maxSpots  = 24
	spotReach = 100
)

var diagnose = model.ClassOf(intentv1.Intent_DIAGNOSE)

func (t *turn) hasRealChance(chances *model.Scores) bool {
	if chances.Best().Intent() == intentv1.Intent_QUERY && t.Has(clause.Asked, lexicon.Diagnosis) {
		return chances[diagnose] >= namedChance
	}
	return chances[diagnose] >= realChance
}

// clauseDiagnoses finds a second request beside the one that won, as in "restart
// it and tell me why it crashed". It replaces the turn's features.
func (c *Classifier) clauseDiagnoses(t *turn) bool {
	if len(t.Clauses) < 2 {
		return false
	}
	for i, part := range t.Clauses {
		if !isOwn(part) {
			continue
		}
		asks := t.asksForDiagnosis(part)
		if asks && c.partsDiagnose(t, part) {
			return true
		}
		// "Why?" or "take a look" leans on the symptom before it.
		asks = asks || part.Traits&lexicon.Ask != 0 && part.To-part.From <= bareAsk
		if asks && i > 0 && isOwn(t.Clauses[i-1]) && t.Clauses[i-1].Traits&lexicon.Report != 0 && c.partsDiagnose(t, t.Clauses[i-1], part) {
			return true
		}
	}
	return false
}

// isOwn reports whether a clause is something that the writer says of the present.
func isOwn(c clause.Clause) bool { return c.Role == clause.Asked || c.Role == clause.Background }

// partsDiagnose judges some clauses as if they were all that was asked.
func (c *Classifier) partsDiagnose(t *turn, parts ...clause.Clause) bool {
	for i := range parts {
		parts[i].Role = clause.Asked
	}
	t.x.Extract(t.Reading, parts, nil)
	return c.likelyDiagnoses(t)
}

// asksForDiagnosis leaves out a bare symptom, which is only the reason for a request.
func (t *turn) asksForDiagnosis(c clause.Clause) bool {
	return c.Traits&lexicon.Diagnosis != 0 || c.Traits&lexicon.Report != 0 && t.IsRequest(c)
}

func (c *Classifier) likelyDiagnoses(t *turn) bool {
	scores := c.model.Score(t.x)
	return scores.Chances()[diagnose] >= partChance
}

// A reach is what a sweep counts as asking for a diagnosis.
type reach bool

const (
	requestsOnly reach = false
	symptomsToo  reach = true
)

// sweep searches lines for cues, and judges the sentence around each. With too many
// to judge, it errs on the side of privacy.
func (c *Classifier) sweep(text string, lines []clause.Span, r reach) bool {
	if len(lines) == 0 {
		return false
	}
	spot := c.turns.Get().(*turn)
	defer c.release(spot)
	spots := 0
	for _, line := range lines {
		for rest := text[line.From:line.To]; ; spots++ {
			at := cues.find(rest)
			if at < 0 {
				break
			}
			from, to := sentenceAround(rest, at)
			if spots == maxSpots || c.spotDiagnoses(spot, rest[from:to], r) {
				return true
			}
			rest = rest[to:]
		}
	}
	return false
}

func (c *Classifier) spotDiagnoses(spot *turn, sentence string, r reach) bool {
	if spot.Read(sentence); r == requestsOnly && !spot.HasRequest() {
		return false
	}
	spot.x.Extract(spot.Reading, spot.Clauses, spot.Pastes)
	return c.likelyDiagnoses(spot) || c.clauseDiagnoses(spot)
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
