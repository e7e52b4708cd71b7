package classify

import (
	"regexp"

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

// elliptical is a question that names only its new subject.
var elliptical = regexp.MustCompile(`^\s*(?i:and |(?:what|how) about |.{1,20}呢[?？]?\s*$)`)

// isFollowUp reports whether a turn leans on the one before: it is chat or a
// fragment, and neither asks for something nor changes the subject. One that echoes,
// like "and the nodes?", only repeats the ask for another thing.
func isFollowUp(v *Verdict, r *clause.Reading) (followUp, echoes bool) {
	var traits lexicon.Traits
	terms := 0
	for _, c := range r.Clauses {
		if c.Role == clause.Asked {
			traits |= c.Traits
			terms += c.To - c.From
		}
	}
	asks := traits&(lexicon.Verb|lexicon.Diagnosis|lexicon.Report) != 0 || len(r.Pastes) > 0
	fragment := !asks && terms <= fragmentTerms && len(r.Clauses) == 1
	echoes = fragment && (traits&lexicon.Echo != 0 || elliptical.MatchString(r.Text))
	switch {
	case v.Intent == intentv1.Intent_UNKNOWN:
		return traits&lexicon.OffTopic == 0, echoes
	case asks:
		return false, false
	}
	return echoes || traits&lexicon.Echo != 0 || v.Confidence < Sure || terms <= fragmentTerms && v.Confidence < unmistakable, echoes
}
