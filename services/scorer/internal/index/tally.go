package index

import "slices"

// A tally adds up a score for each slot. It is reused, and clearing it costs only
// as much as was added.
type tally struct {
	scores  []float32
	touched []uint32
}

// tally returns an empty tally. The caller holds the lock, and ends with [Index.release].
func (x *Index) tally() *tally {
	t, _ := x.tallies.Get().(*tally)
	if t == nil || len(t.scores) < len(x.passages) {
		t = &tally{scores: make([]float32, len(x.passages)*5/4)}
	}
	return t
}

func (x *Index) release(t *tally) {
	t.reset()
	x.tallies.Put(t)
}

func (t *tally) reset() {
	for _, slot := range t.touched {
		t.scores[slot] = 0
	}
	t.touched = t.touched[:0]
}

// add gives a positive weight, times the term's strength, to each passage in a list.
func (t *tally) add(postings []posting, weight float32) {
	for _, p := range postings {
		if t.scores[p.slot()] == 0 {
			t.touched = append(t.touched, p.slot())
		}
		t.scores[p.slot()] += weight * p.strength()
	}
}

// boost is like add, but only for the passages that have a score already.
func (t *tally) boost(postings []posting, weight float32) {
	for _, p := range postings {
		if t.scores[p.slot()] != 0 {
			t.scores[p.slot()] += weight * p.strength()
		}
	}
}

// A candidate is a slot with a score.
type candidate struct {
	slot  uint32
	score float32
}

// A podium holds the best candidates so far, in order, up to its capacity.
type podium []candidate

func (p podium) admits(score float32) bool { return len(p) < cap(p) || score > p[len(p)-1].score }

// with adds a candidate that the podium admits.
func (p podium) with(c candidate) podium {
	p = p[:min(len(p), cap(p)-1)]
	i := len(p)
	for i > 0 && p[i-1].score < c.score {
		i--
	}
	return slices.Insert(p, i, c)
}

// best fills a podium with the highest scores among the passages that a key may find.
func (x *Index) best(top podium, t *tally, key string) podium {
	for _, slot := range t.touched {
		if score := t.scores[slot]; top.admits(score) && x.passages[slot].visibleTo(key) {
			top = top.with(candidate{slot, score})
		}
	}
	return top
}
