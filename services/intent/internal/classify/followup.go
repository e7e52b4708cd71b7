package classify

import (
	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/services/intent/internal/clause"
	"github.com/signalbox-router/signalbox/services/intent/internal/lexicon"
)

const (
	// fragmentTerms is the length up to which a turn with no verb is only a fragment.
	fragmentTerms = 5
	// unmistakable is the confidence that even a fragment, like "pod status", can earn.
	unmistakable = 0.9
)

// isFollowUp reports whether a turn leans on the one before: it is chat or a
// fragment, and neither asks for something nor changes the subject.
func isFollowUp(v *Verdict, r *clause.Reading) bool {
	var traits lexicon.Traits
	terms := 0
	for _, c := range r.Clauses {
		if c.Role == clause.Asked {
			traits |= c.Traits
			terms += c.To - c.From
		}
	}
	switch {
	case v.Intent == intentv1.Intent_UNKNOWN:
		return traits&lexicon.OffTopic == 0
	case traits&(lexicon.Verb|lexicon.Diagnosis|lexicon.Report) != 0 || len(r.Pastes) > 0:
		return false
	}
	return traits&lexicon.Echo != 0 || v.Confidence < Sure || terms <= fragmentTerms && v.Confidence < unmistakable
}
