package model

import (
	"math/rand/v2"
	"testing"
)

func TestAScoreIsTheSumOfItsFeaturesRows(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{0, 1, 7, 300, 40_000} {
		weights, rows := make(map[uint32][Classes]int8), []Row{}
		for i := range uint32(size) {
			row := Row{Key: key(unigram, i, uint32(size))}
			for c := range row.Weights {
				row.Weights[c] = [...]int8{127, 127, -128, int8(r.Int())}[c%4]
			}
			if _, taken := weights[row.Key]; !taken {
				weights[row.Key], rows = row.Weights, append(rows, row)
			}
		}
		m, x := New(rows, 1), &Extractor{Scales: [Groups]float32{1, 1, 1}}
		var want Scores
		for range 3000 {
			f := Feature{Key: key(unigram, r.Uint32N(uint32(size*9/8+1)), uint32(size)), Group: Group(r.IntN(30) / 28 * r.IntN(3))}
			x.Features = append(x.Features, f)
			row, known := weights[f.Key]
			if m.Knows(f) != known {
				t.Fatalf("of %d rows, the key %d is known: %t", size, f.Key, !known)
			}
			for c, w := range row {
				want[c] += float32(w)
			}
		}
		if got := m.Score(x); got != want {
			t.Errorf("with %d rows the scores are %v, want %v", size, got, want)
		}
	}
}
