package index

import (
	"maps"
	"slices"
	"strings"

	"github.com/signalbox-router/signalbox/services/scorer/internal/terms"
)

// BM25's parameters. The usual length is fixed rather than measured, so that a
// term's strength in a passage never changes, and is the same on every replica.
const (
	saturation  = 1.2
	lengthShare = 0.5
	usualLength = 60
	// A word in the title or a heading counts as this many in the text.
	titleBoost, headingBoost = 2.5, 2
)

// analyse returns a document's passages, and for each the strengths of its terms.
func analyse(d Document, doc *document) ([]passage, [][]uint8) {
	passages, strengths := make([]passage, len(d.Passages)), make([][]uint8, len(d.Passages))
	title := terms.Append(nil, d.Title)
	doc.title = telling(nil, d.Title)
	counts := make(map[uint32]float32)
	var found []terms.Term
	for i, p := range d.Passages {
		clear(counts)
		found = terms.Append(found[:0], p.Text)
		var length float32
		for _, t := range found {
			length += t.Weight
		}
		each := 1 / (1 - lengthShare + lengthShare*length/usualLength)
		for _, t := range found {
			counts[t.ID] += each
		}
		for _, t := range title {
			counts[t.ID] += titleBoost
		}
		found = terms.Append(found[:0], p.Heading)
		for _, t := range found {
			counts[t.ID] += headingBoost
		}

		ids := slices.AppendSeq(make([]uint32, 0, len(counts)), maps.Keys(counts))
		slices.Sort(ids)
		passages[i] = passage{doc: doc, id: d.FirstPassage + int64(i), terms: ids}
		if d.Playbook && (i == 0 || p.Heading != d.Passages[i-1].Heading) {
			passages[i].heading = telling(nil, p.Heading[strings.LastIndex(p.Heading, " > ")+1:])
		}
		strengths[i] = make([]uint8, len(ids))
		for j, id := range ids {
			strengths[i][j] = uint8(max(1, maxStrength*counts[id]/(counts[id]+saturation)))
		}
	}
	return passages, strengths
}

// telling returns the distinct terms of a text that are not faint, in the room of dst.
func telling(dst []terms.Term, text string) []terms.Term {
	return distinct(slices.DeleteFunc(terms.Append(dst, text), func(t terms.Term) bool { return t.Weight == terms.Faint }))
}
