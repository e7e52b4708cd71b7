package index

import (
	"math"
	"math/bits"
)

const (
	// minCosine is the least likeness at which a vector finds a passage.
	minCosine = 0.5
	// compared is how many vectors are compared in full: those whose signs agree most
	// with the query's. In a smaller index, that is all of them.
	compared = 2000
)

// Quantise keeps a vector's direction in a byte a dimension, which moves a cosine by
// less than 0.01.
func Quantise(values []float32) []int8 {
	var largest float64
	for _, v := range values {
		largest = max(largest, math.Abs(float64(v)))
	}
	quantised := make([]int8, len(values))
	if largest > 0 {
		for i, v := range values {
			quantised[i] = int8(math.Round(float64(v) / largest * math.MaxInt8))
		}
	}
	return quantised
}

type vector struct {
	values []int8
	signs  []uint64
	length float32
}

func newVector(values []int8) *vector {
	v := &vector{values: values, signs: make([]uint64, (len(values)+63)/64), length: float32(math.Sqrt(float64(dot(values, values))))}
	for i, value := range values {
		if value > 0 {
			v.signs[i/64] |= 1 << (i % 64)
		}
	}
	return v
}

func dot(a, b []int8) (sum int) {
	b = b[:len(a)]
	for i := range a {
		sum += int(a[i]) * int(b[i])
	}
	return sum
}

// SetVector gives a passage its embedding, if the passage is in the index.
func (x *Index) SetVector(documentID string, passageID int64, values []int8) {
	v := newVector(values)
	x.mu.Lock()
	defer x.mu.Unlock()
	if doc := x.documents[documentID]; doc != nil && passageID >= doc.firstPassage && passageID < doc.firstPassage+int64(doc.count) {
		x.passages[doc.first+int(passageID-doc.firstPassage)].vector = v
	}
}

// byVector ranks passages by cosine. It passes over vectors of another size.
func (x *Index) byVector(q *vector, key string) []candidate {
	t := x.tally()
	defer x.release(t)
	withAgreement := make([]int, len(q.values)+1)
	for slot := range x.passages {
		p := &x.passages[slot]
		if p.vector == nil || len(p.vector.values) != len(q.values) || !p.visibleTo(key) {
			continue
		}
		agreement := len(q.values)
		for i, signs := range p.vector.signs {
			agreement -= bits.OnesCount64(signs ^ q.signs[i])
		}
		withAgreement[agreement]++
		t.scores[slot], t.touched = float32(agreement), append(t.touched, uint32(slot))
	}
	// Those above the least agreement are all compared, and some of those at it.
	least, room := len(q.values), compared
	for ; least > 0 && withAgreement[least] < room; least-- {
		room -= withAgreement[least]
	}

	top := make(podium, 0, shortlist)
	for _, slot := range t.touched {
		if agreement := int(t.scores[slot]); agreement < least || agreement == least && room == 0 {
			continue
		} else if agreement == least {
			room--
		}
		v := x.passages[slot].vector
		if cosine := float32(dot(q.values, v.values)) / (q.length * v.length); cosine >= minCosine && top.admits(cosine) {
			top = top.with(candidate{slot, cosine})
		}
	}
	return top
}
