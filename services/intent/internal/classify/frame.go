package classify

import (
	"strings"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/services/intent/internal/clause"
	"github.com/signalbox-router/signalbox/services/intent/internal/lexicon"
)

const (
	// A text with more prose than this may be quoting a document or a program.
	quotingLines = 5
	quotingBytes = 800
	// maxFrame is the length of the longest line that can frame such material, and
	// frameConfidence how plain its request must be.
	maxFrame        = 400
	frameConfidence = 0.7
)

// frame looks for a request in the first or last line of a long text, as in "Review
// this:" before a file. The words in between are then material, not the writer's own.
func (c *Classifier) frame(t *turn) (v Verdict, found bool) {
	size := 0
	for _, line := range t.Prose {
		size += line.To - line.From
	}
	if len(t.Prose) < 2 || len(t.Prose) <= quotingLines && size <= quotingBytes {
		return v, false
	}
	end := c.turns.Get().(*turn)
	defer c.release(end)
	text := strings.TrimSpace(t.Text)
	first, _, _ := strings.Cut(text, "\n")
	for _, line := range [...]string{first, text[strings.LastIndexByte(text, '\n')+1:]} {
		if len(line) > maxFrame {
			continue
		}
		if end.Read(line); len(end.Pastes) > 0 || !end.HasRequest() {
			continue
		}
		end.x.Extract(end.Reading, end.Clauses, t.Pastes)
		w := c.judge(end)
		mayDiagnose := v.MayDiagnose || w.MayDiagnose
		plain := w.Intent != intentv1.Intent_UNKNOWN || end.Has(clause.Asked, lexicon.Writing)
		if plain && w.Confidence >= max(frameConfidence, v.Confidence) {
			v, found = w, true
		}
		v.MayDiagnose = mayDiagnose
	}
	return v, found
}
