// Package model scores the ten intents with a linear model over hashed features.
//
// The weights in weights.bin are made from the corpus by "go generate", and must
// be made again after any change to the corpus, the lexicon or the features.
package model

import (
	"cmp"
	"math"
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
	table
}

// New returns the model with these rows, whose keys must differ.
func New(rows []Row, unit float32) *Model { return &Model{unit, newTable(rows)} }

// Knows reports whether a feature has weights.
func (m *Model) Knows(f Feature) bool { return m.cell(f.Key).key() == f.Key }

// Score returns the log-odds of each class for the features last extracted.
func (m *Model) Score(x *Extractor) (s Scores) {
	var sums [Groups][Classes]int32
	for rest := x.Features; len(rest) > 0; rest = rest[min(len(rest), mostInLanes):] {
		var some [Groups]lanes
		for _, f := range rest[:min(len(rest), mostInLanes)] {
			some[f.Group].add(m.cell(f.Key), f.Key)
		}
		for g := range sums {
			for c := range Class(Classes) {
				sums[g][c] += some[g].sum(c)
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

// Credit adds to the entry of each term what its features did for a class.
func (m *Model) Credit(byTerm []float32, x *Extractor, c Class) {
	for _, f := range x.Features {
		if cell := m.cell(f.Key); f.Term != noTerm {
			byTerm[f.Term] += float32(int64(cell.weight(c))&cell.has(f.Key)) * x.Scales[f.Group] * m.unit
		}
	}
}

// Rows returns the rows in the order of their keys.
func (m *Model) Rows() (rows []Row) {
	for _, cell := range m.cells {
		row := Row{Key: cell.key()}
		for c := range Class(Classes) {
			row.Weights[c] = cell.weight(c)
		}
		if row.Key != 0 {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(a.Key, b.Key) })
	return rows
}
