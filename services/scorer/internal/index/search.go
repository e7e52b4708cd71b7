package index

import (
	"cmp"
	"math"
	"slices"

	"github.com/signalbox-router/signalbox/services/scorer/internal/terms"
)

const (
	// maxQueryTerms bounds the work for a long query. The most telling are kept.
	maxQueryTerms = 64
	// shortlist is how many passages each ranking hands on.
	shortlist = 100
	// weakShare is the part of the best score below which a passage is noise.
	weakShare = 0.2
	// repeatShare discounts each further passage of one document, so that a long
	// document cannot crowd out the rest.
	repeatShare = 0.75
	// fusionOffset is reciprocal rank fusion's constant. A small one lets the best of
	// either ranking beat a passage that is middling in both.
	fusionOffset = 5
)

// A Query is a search on behalf of a key.
type Query struct {
	Text string
	// Vector is the text's embedding, or nil to rank by words alone.
	Vector []int8
	Key    string
	Limit  int
}

// A Hit is a passage that was found.
type Hit struct {
	Passage int64
	Score   float64
}

// Search returns the best passages, the best first.
func (x *Index) Search(q Query) []Hit {
	asked := distinct(terms.Append(nil, q.Text))
	x.mu.RLock()
	defer x.mu.RUnlock()
	ranked := x.diversify(x.byWords(asked, q.Key))
	if q.Vector != nil {
		ranked = fuse(ranked, x.byVector(newVector(q.Vector), q.Key))
	}
	hits := make([]Hit, min(len(ranked), q.Limit))
	for i := range hits {
		hits[i] = Hit{x.passages[ranked[i].slot].id, float64(ranked[i].score)}
	}
	return hits
}

// byWords ranks passages by BM25.
func (x *Index) byWords(asked []terms.Term, key string) []candidate {
	type weighed struct {
		postings []posting
		weight   float32
		faint    bool
	}
	onlyFaint := !slices.ContainsFunc(asked, func(t terms.Term) bool { return t.Weight > terms.Faint })
	var lists []weighed
	for _, t := range asked {
		if l := x.words[t.ID]; l.live > 0 {
			rarity := math.Log1p((float64(x.live) - float64(l.live) + 0.5) / (float64(l.live) + 0.5))
			lists = append(lists, weighed{l.postings, t.Weight * float32(rarity) / maxStrength, t.Weight == terms.Faint && !onlyFaint})
		}
	}
	slices.SortStableFunc(lists, func(a, b weighed) int { return cmp.Compare(b.weight, a.weight) })
	lists = lists[:min(len(lists), maxQueryTerms)]

	t := x.tally()
	defer x.release(t)
	for _, l := range lists {
		if !l.faint {
			t.add(l.postings, l.weight)
		}
	}
	for _, l := range lists {
		if l.faint {
			t.boost(l.postings, l.weight)
		}
	}
	top := x.best(make(podium, 0, shortlist), t, key)
	for len(top) > 0 && top[len(top)-1].score < weakShare*top[0].score {
		top = top[:len(top)-1]
	}
	return top
}

func (x *Index) diversify(ranked []candidate) []candidate {
	shares := make(map[*document]float32)
	for i, c := range ranked {
		doc := x.passages[c.slot].doc
		share := cmp.Or(shares[doc], 1)
		ranked[i].score, shares[doc] = c.score*share, share*repeatShare
	}
	return sortByScore(ranked)
}

// fuse merges rankings by their ranks, since their scores cannot be compared.
func fuse(rankings ...[]candidate) (fused []candidate) {
	places := make(map[uint32]int)
	for _, ranking := range rankings {
		for rank, c := range ranking {
			if _, seen := places[c.slot]; !seen {
				places[c.slot] = len(fused)
				fused = append(fused, candidate{slot: c.slot})
			}
			fused[places[c.slot]].score += 1 / float32(fusionOffset+rank)
		}
	}
	return sortByScore(fused)
}

func sortByScore(ranked []candidate) []candidate {
	slices.SortStableFunc(ranked, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return ranked
}
