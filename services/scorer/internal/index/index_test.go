package index

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAnIndexThatHasSeenChangesRanksLikeANewOne(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	word := func() string { return fmt.Sprintf("w%d ", random.IntN(60)) }
	changed, current := New(), make(map[string]Document)
	for step := range 2000 {
		id := fmt.Sprint(random.IntN(20))
		if random.IntN(3) == 0 {
			changed.Remove(id)
			delete(current, id)
			continue
		}
		d := Document{ID: id, Title: word() + word(), Owner: fmt.Sprint(step % 2), Playbook: step%3 > 0, FirstPassage: int64(10 * step)}
		d.Passages = []Passage{{word(), word() + word() + word()}}
		changed.Put(d)
		current[id] = d
		if step%50 > 0 {
			continue
		}
		fresh := New()
		for _, d := range current {
			fresh.Put(d)
		}
		q := Query{Text: word() + word() + word(), Key: "0", Limit: shortlist}
		scores := func(x *Index) map[int64]float64 {
			byPassage := make(map[int64]float64)
			for _, hit := range x.Search(q) {
				byPassage[hit.Passage] = hit.Score
			}
			return byPassage
		}
		if got, want := scores(changed), scores(fresh); !maps.Equal(got, want) {
			t.Fatalf("step %d: %q finds %v, want %v", step, q.Text, got, want)
		}
		if len(changed.passages) > 2*len(current) {
			t.Fatalf("step %d: %d slots hold %d passages", step, len(changed.passages), len(current))
		}
	}
}

func TestALongDocumentLeavesRoomForOthers(t *testing.T) {
	x := New()
	x.Put(Document{ID: "long", Playbook: true, Passages: slices.Repeat([]Passage{{Text: "wombat wombat"}}, 20)})
	x.Put(Document{ID: "short", Playbook: true, FirstPassage: 100, Passages: []Passage{{Text: "wombat"}}})
	if hits := x.Search(Query{Text: "wombat", Limit: 5}); len(hits) != 5 || !slices.ContainsFunc(hits, func(h Hit) bool { return h.Passage == 100 }) {
		t.Errorf("found %v", hits)
	}
}

func randomVector(random *rand.Rand, size int) []float32 {
	v := make([]float32, size)
	for i := range v {
		v[i] = float32(random.NormFloat64())
	}
	return v
}

func TestTheNearestVectorIsFoundAmongMoreThanAreCompared(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	x, vectors := New(), make([][]float32, 4*compared)
	x.Put(Document{ID: "d", Playbook: true, Passages: make([]Passage, len(vectors))})
	for i := range vectors {
		vectors[i] = randomVector(random, 200)
		x.SetVector("d", int64(i), Quantise(vectors[i]))
	}
	for range 50 {
		want, near := random.IntN(len(vectors)), randomVector(random, 200)
		for i := range near { // to a cosine of about 0.7
			near[i] += vectors[want][i]
		}
		if hits := x.Search(Query{Vector: Quantise(near), Limit: 5}); len(hits) != 1 || hits[0].Passage != int64(want) {
			t.Fatalf("found %v, want only %d", hits, want)
		}
	}
	for _, useless := range [][]float32{make([]float32, 200), randomVector(random, 64)} {
		if hits := x.Search(Query{Vector: Quantise(useless), Limit: 5}); len(hits) > 0 {
			t.Errorf("a zero vector, or one of another size, found %v", hits)
		}
	}
}
