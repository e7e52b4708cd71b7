package classify

import (
	"hash/maphash"
	"slices"
	"sync/atomic"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
)

// What is remembered of a turn. The rest of its slot holds the rest of its hash.
const (
	mayDiagnose = 1 << iota
	followsUp
	filled

	marks = mayDiagnose | followsUp | filled
)

// A History judges a turn in the light of those before it. Clients send every earlier
// turn again with each request, so it remembers two bits about each, under a hash
// with a secret seed. It holds no text, and is safe for concurrent use.
type History struct {
	classifier *Classifier
	seed       maphash.Seed
	slots      [1 << 15]atomic.Uint64
}

// NewHistory returns a history that remembers nothing yet.
func NewHistory(c *Classifier) *History { return &History{classifier: c, seed: maphash.MakeSeed()} }

// Classify judges the latest turn. The earlier ones, oldest first, give a follow-up
// its intent, and any of them can add a chance of DIAGNOSE.
func (h *History) Classify(latest string, earlier []string) Verdict {
	v := h.classifier.Classify(latest)
	for _, text := range slices.Backward(earlier) {
		if v.MayDiagnose && !v.FollowUp {
			break
		}
		known := h.recall(text)
		v.MayDiagnose = v.MayDiagnose || known&mayDiagnose != 0
		if v.FollowUp && known&followsUp == 0 {
			before := h.classifier.Classify(text)
			before.Stage, before.MayDiagnose = intentv1.Stage_STAGE_EARLIER_TURN, v.MayDiagnose
			v = before
		}
	}
	v.MayDiagnose = v.MayDiagnose || v.Intent == intentv1.Intent_DIAGNOSE
	return v
}

func (h *History) recall(text string) uint64 {
	hash := maphash.String(h.seed, text)
	slot := &h.slots[hash%uint64(len(h.slots))]
	known := slot.Load()
	if known&^(mayDiagnose|followsUp) == hash&^marks|filled {
		return known
	}
	v := h.classifier.Classify(text)
	known = hash&^marks | filled
	if v.MayDiagnose {
		known |= mayDiagnose
	}
	if v.FollowUp {
		known |= followsUp
	}
	slot.Store(known)
	return known
}
