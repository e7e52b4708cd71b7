package ledger

import (
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

// A Series is what attempts have in common when they are tallied together. Only the
// key, operation, provider, model, host, locality, releases, intent and top model are set.
type Series = tokensv1.Attempt

// A Measure is something that attempts add up to.
type Measure int

// The measures. Their numbers are stored, so a new one goes last.
const (
	Attempts Measure = iota
	Input
	Output
	Cost
	Saving
	Local
	Failed
	Estimated
	Unpriced
	Cached
	CacheWrite
	CacheWriteHour
	Reasoning
	// SensitiveSent counts what left although it was local-only, or had a finding
	// that nothing released.
	SensitiveSent
	// Complexity1 is the first of five counts, one for each complexity.
	Complexity1
	measures = Complexity1 + Complexities
)

// Complexities is the highest complexity.
const Complexities = 5

// Sums holds each measure of some attempts. Money is in billionths of a dollar.
type Sums [measures]int64

// Add adds other to s.
func (s *Sums) Add(other *Sums) {
	for i := range s {
		s[i] += other[i]
	}
}

// A tally holds the sums of each serialized series.
type tally map[string]*Sums

func (t tally) add(series []byte, sums *Sums) {
	if known := t[string(series)]; known != nil {
		known.Add(sums)
	} else {
		t[string(series)] = new(*sums)
	}
}
