package classify

import (
	"fmt"
	"maps"
	"slices"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/services/intent/internal/clause"
	"github.com/signalbox-router/signalbox/services/intent/internal/lexicon"
	"github.com/signalbox-router/signalbox/services/intent/internal/token"
)

// keywords are a team's phrases that decide an intent. The zero value has none.
type keywords struct{ *lexicon.Phrases[keyword] }

type keyword struct {
	intent intentv1.Intent
	phrase string
}

func newKeywords(byIntent map[string][]string) (keywords, error) {
	if len(byIntent) == 0 {
		return keywords{}, nil
	}
	k := keywords{new(lexicon.Phrases[keyword])}
	for _, name := range slices.Sorted(maps.Keys(byIntent)) {
		for _, phrase := range byIntent[name] {
			tokens := token.Append(nil, phrase, 0, len(phrase))
			if len(tokens) == 0 {
				return k, fmt.Errorf("intent.keywords.%s: %q has no word in it", name, phrase)
			}
			if other := k.Add(tokens, keyword{intentNamed(name), phrase}); other.intent.String() != name {
				return k, fmt.Errorf("intent.keywords.%s: %q is also under %s, as %q; keep one", name, phrase, other.intent, other.phrase)
			}
		}
	}
	return k, nil
}

// apply lets the longest keyword in what is asked decide, and the first among equals.
func (k keywords) apply(v *Verdict, r *clause.Reading) {
	if k.Phrases == nil {
		return
	}
	longest := 0
	for i := range r.Tokens {
		found, n := k.Longest(r.Tokens[i:])
		if n == 0 || r.Tokens[i].Kind == token.Part {
			continue
		}
		role := r.RoleOf(i)
		if found.intent == intentv1.Intent_DIAGNOSE && role != clause.Negated {
			v.MayDiagnose = true
		}
		if role == clause.Asked && n > longest {
			longest = n
			v.Intent, v.Confidence, v.Stage, v.Evidence = found.intent, 1, intentv1.Stage_STAGE_TEAM, []string{found.phrase}
		}
	}
}

// diagnose reports whether a keyword gives the reading a chance of DIAGNOSE.
func (k keywords) diagnose(r *clause.Reading) bool {
	var v Verdict
	k.apply(&v, r)
	return v.MayDiagnose
}
