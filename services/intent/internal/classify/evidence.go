package classify

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/signalbox-router/signalbox/services/intent/internal/model"
)

const (
	maxEvidence = 3
	// minCredit is the log-odds below which a term is not worth naming.
	minCredit = 0.25
)

// evidence names the terms that did most for a class. It keeps to words of the
// lexicon, because decisions are shown and stored, and any other word may be a secret.
func (c *Classifier) evidence(t *turn, class model.Class) (words []string) {
	t.credit = append(t.credit[:0], make([]float32, len(t.Terms))...)
	c.model.Credit(t.credit, t.x, class)
	for len(words) < maxEvidence {
		best, most := -1, float32(minCredit)
		for i, credit := range t.credit {
			if credit > most && t.Terms[i].IsTelling() {
				best, most = i, credit
			}
		}
		if best < 0 {
			break
		}
		t.credit[best] = 0
		word := t.Words(&t.Terms[best])
		if utf8.ValidString(word) && !slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, word) }) {
			words = append(slices.Grow(words, maxEvidence-len(words)), word)
		}
	}
	return words
}
