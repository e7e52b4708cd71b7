package clause

import (
	"slices"

	"github.com/signalbox-router/signalbox/services/intent/internal/lexicon"
	"github.com/signalbox-router/signalbox/services/intent/internal/token"
)

// substance is what makes a clause more than a greeting.
const substance = lexicon.Verb | lexicon.Ops | lexicon.Question

// isSettled reports whether a clause tells of something finished, postponed or
// given up, and so does not ask for it.
func (r *Reading) isSettled(c *Clause) bool {
	if c.Traits&lexicon.Question != 0 {
		return false
	}
	terms := r.Terms[c.From:c.To]
	verb, plainVerbs := -1, 0
	for i := len(terms) - 1; i >= 0; i-- {
		if terms[i].Is(lexicon.Verb) {
			verb = i
			if terms[i].Form == token.Plain {
				plainVerbs++
			}
		}
	}
	switch {
	case c.Traits&(lexicon.Cancels|lexicon.Later) != 0:
		return c.Traits&(lexicon.Verb|lexicon.Diagnosis) != 0 && c.Traits&lexicon.Command == 0
	case verb < 0:
		return false
	case terms[verb].Form == token.Past:
		return plainVerbs == 0 && (verb == 0 || terms[0].Is(lexicon.Subject) || c.Traits&lexicon.Done != 0)
	}
	finished := verb+1 < len(terms) && terms[verb+1].Is(lexicon.Aspect|lexicon.Done)
	if c.Traits&lexicon.Done != 0 {
		return plainVerbs <= 1 && (finished || verb > 0 && c.Traits&lexicon.Command == 0)
	}
	return c.Traits&lexicon.Command == 0 && (finished || c.Traits&lexicon.Recent != 0 && terms[len(terms)-1].Is(lexicon.Aspect))
}

// settleRoles sees to it that something is asked: "restart it tomorrow" is a
// request when it stands alone. A negated clause never is.
func (r *Reading) settleRoles() {
	for _, role := range []Role{Background, Settled} {
		if !r.Has(Asked, substance) {
			r.recast(role, Asked)
		}
	}
	if !r.Has(Asked, 0) {
		r.recast(Template, Asked)
	}
	r.demoteReports()
}

// demoteReports makes background of an alert or a symptom that an order follows, as
// in "DiskFull is firing. Grow the volume."
func (r *Reading) demoteReports() {
	ordered := false
	for i := len(r.Clauses) - 1; i >= 0; i-- {
		switch c := &r.Clauses[i]; {
		case c.Role != Asked:
		case r.isOrder(c):
			ordered = true
		case ordered && c.Traits&lexicon.Report != 0 && c.Traits&(lexicon.Ask|lexicon.Question|lexicon.Command) == 0:
			c.Role = Background
		}
	}
}

func (r *Reading) isOrder(c *Clause) bool {
	first := &r.Terms[c.From]
	opensWithVerb := first.Is(lexicon.Action) && first.Form == token.Plain
	return c.Traits&lexicon.Action != 0 && c.Traits&lexicon.Report == 0 && (opensWithVerb || c.Traits&lexicon.Command != 0)
}

func (r *Reading) recast(from, to Role) {
	for i := range r.Clauses {
		if r.Clauses[i].Role == from {
			r.Clauses[i].Role = to
		}
	}
}

// HasRequest reports whether a clause is worded as an order or a question, and not
// as a statement.
func (r *Reading) HasRequest() bool {
	return slices.ContainsFunc(r.Clauses, func(c Clause) bool { return c.Role == Asked && r.IsRequest(c) })
}

// IsRequest is [Reading.HasRequest] for one clause, in any role.
func (r *Reading) IsRequest(c Clause) bool {
	first, last := &r.Terms[c.From], &r.Terms[c.To-1]
	return first.Is(lexicon.Verb) && first.Form == token.Plain || c.Traits&lexicon.Command != 0 || last.Is(lexicon.Question) ||
		c.Traits&lexicon.Diagnosis != 0 && c.Traits&lexicon.Ask != 0 && r.Tokens[last.From].Kind == token.Han
}
