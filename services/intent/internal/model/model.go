// Package model scores the ten intents with a linear model over hashed features.
//
// The weights in weights.bin are made from the corpus by "go generate", and must
// be made again after any change to the corpus, the lexicon or the features.
package model

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
)

// Classes is the number of intents.
const Classes = 10

// A Class is an intent as an index, from zero.
type Class int

// ClassOf returns the class of one of the ten intents.
func ClassOf(i intentv1.Intent) Class { return Class(i - intentv1.Intent_RESTART) }

// Intent is the inverse of [ClassOf].
func (c Class) Intent() intentv1.Intent { return intentv1.Intent(c) + intentv1.Intent_RESTART }

// Scores holds a number for each class.
type Scores [Classes]float32

// Best returns the class with the highest score.
func (s *Scores) Best() Class {
	best := 0
	for c := range s {
		if s[c] > s[best] {
			best = c
		}
	}
	return Class(best)
}

// Add adds a multiple of other scores.
func (s *Scores) Add(other *Scores, times float32) {
	for c := range s {
		s[c] += other[c] * times
	}
}

// Chances turns log-odds into probabilities.
func (s *Scores) Chances() (p Scores) {
	top, sum := s[s.Best()], float32(0)
	for c := range s {
		p[c] = float32(math.Exp(float64(s[c] - top)))
		sum += p[c]
	}
	for c := range p {
		p[c] /= sum
	}
	return p
}

// A Row is the weights of one feature.
type Row struct {
	Key     uint32
	Weights [Classes]int8
}

// A Model is never changed once built, so it may be shared.
type Model struct {
	// unit is the log-odds that a weight of one stands for, after calibration.
	unit float32
	// slots is a hash table with linear probing. Its length is a power of two.
	slots []Row
}

// New returns the model with these rows, whose keys must differ.
func New(rows []Row, unit float32) *Model {
	m := &Model{unit: unit, slots: make([]Row, 1<<bits.Len(uint(3*len(rows)/2)))}
	for _, row := range rows {
		*m.slot(row.Key) = row
	}
	return m
}

// slot returns the row with the key, or the free one, all zeros, where it would go.
func (m *Model) slot(key uint32) *Row {
	mask := uint32(len(m.slots) - 1)
	for i := key >> 1; ; i++ {
		if row := &m.slots[i&mask]; row.Key == key || row.Key == 0 {
			return row
		}
	}
}

// Knows reports whether a feature has weights.
func (m *Model) Knows(f Feature) bool { return m.slot(f.Key).Key != 0 }

// Score returns the log-odds of each class for the features last extracted.
func (m *Model) Score(x *Extractor) (s Scores) {
	// The table is seldom in the processor's cache. With no branch between them, these
	// loads wait for memory together, and not one after another.
	var touched uint32
	for _, f := range x.Features {
		touched |= m.slots[f.Key>>1&uint32(len(m.slots)-1)].Key
	}
	if touched == 0 {
		return s
	}
	var sums [Groups][Classes]int32
	for _, f := range x.Features {
		if row := m.slot(f.Key); row.Key != 0 {
			sum := &sums[f.Group]
			for c, w := range &row.Weights {
				sum[c] += int32(w)
			}
		}
	}
	for g := range sums {
		for c, sum := range &sums[g] {
			s[c] += float32(sum) * x.Scales[g] * m.unit
		}
	}
	return s
}

// Credit adds to the entry of each telling term what its features did for a class.
func (m *Model) Credit(byTerm []float32, x *Extractor, c Class) {
	for _, f := range x.Features {
		if f.Term != noTerm && x.reading.Terms[f.Term].IsTelling() {
			byTerm[f.Term] += float32(m.slot(f.Key).Weights[c]) * x.Scales[f.Group] * m.unit
		}
	}
}

// Rows returns the rows in the order of their keys.
func (m *Model) Rows() []Row {
	rows := slices.DeleteFunc(slices.Clone(m.slots), func(r Row) bool { return r.Key == 0 })
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(a.Key, b.Key) })
	return rows
}
