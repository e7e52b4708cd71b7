package clause

import (
	"github.com/signalbox-router/signalbox/services/intent/internal/lexicon"
	"github.com/signalbox-router/signalbox/services/intent/internal/token"
)

// A splitter cuts one line's terms into clauses. It drops filler as it goes, by
// moving the terms that it keeps down over those that it has read.
type splitter struct {
	*Reading
	open Clause
	// template lasts to the end of a sentence, over any commas.
	template bool
	// startsSentence means that nothing has been kept since the last full stop.
	startsSentence bool
}

// split adds the clauses of Text[from:to].
func (r *Reading) split(from, to int) {
	first := len(r.Terms)
	r.appendTerms(from, to)
	terms := r.Terms[first:]
	s := splitter{Reading: r, open: Clause{From: first, To: first}, startsSentence: true}
	for i, term := range terms {
		var next Term
		if i+1 < len(terms) {
			next = terms[i+1]
		}
		s.take(term, &next)
	}
	s.begin(Asked)
	r.Terms = r.Terms[:s.open.To]
}

func (s *splitter) take(t Term, next *Term) {
	if first := &s.Tokens[t.From]; first.Kind == token.Symbol && t.To-t.From == 1 && !t.Is(lexicon.Break) {
		s.takeMark(t, rune(first.Word))
		return
	}
	switch {
	case t.Traits == 0:
	case t.Is(lexicon.Label) && s.empty():
		s.takeLabel()
		return
	case t.Is(lexicon.Persona) && s.startsSentence:
		s.template, s.open.Role = true, Template
	case s.negates(&t, next):
		s.begin(Negated)
	case t.Is(lexicon.Aside):
		s.begin(Background)
	case t.Is(lexicon.Break):
		// "Don't just restart it" goes on being negated.
		if s.open.Role != Negated || s.open.To-s.open.From > 1 {
			s.begin(Asked)
		}
		return
	case s.endsScope(&t):
		s.begin(Asked)
	}
	s.keep(t)
	if t.Is(lexicon.Afterward) && s.open.Role == Asked && s.isTimePhrase() {
		s.open.Role = Background
		s.begin(Asked)
	}
}

func (s *splitter) takeMark(t Term, mark rune) {
	if t.Concept != nil {
		s.keep(t)
	}
	switch mark {
	case '.', '?', '!', '\n':
		s.template, s.startsSentence = false, true
		s.begin(Asked)
	case ',', ';', ':', '(', ')', '|', '-', '—':
		s.begin(Asked)
	}
}

// takeLabel makes a preamble of all that came before a template's first label.
func (s *splitter) takeLabel() {
	s.template, s.open.Role = false, Asked
	if s.labelled {
		return
	}
	s.labelled = true
	if s.Has(Template, 0) {
		s.recast(Asked, Template)
		s.recast(Background, Template)
	}
	s.recast(Asked, Background)
}

func (s *splitter) keep(t Term) {
	s.open.Traits |= t.Traits
	if !t.Is(lexicon.Filler) {
		s.Terms[s.open.To] = t
		s.open.To++
		s.startsSentence = false
	}
}

// begin closes the open clause, and opens one with the role.
func (s *splitter) begin(role Role) {
	if !s.empty() {
		if s.open.Role == Asked && s.isSettled(&s.open) {
			s.open.Role = Settled
		}
		s.Clauses = append(s.Clauses, s.open)
	}
	if s.template {
		role = Template
	}
	s.open = Clause{From: s.open.To, To: s.open.To, Role: role}
}

func (s *splitter) empty() bool { return s.open.From == s.open.To }

func (s *splitter) previous() *Term { return &s.Terms[s.open.To-1] }

func (s *splitter) negates(t, next *Term) bool {
	beforeAction := next.Is(lexicon.Action) && next.Form == token.Plain
	switch {
	case t.Is(lexicon.Prohibition):
		return s.empty() || s.previous().Is(lexicon.Subject) || beforeAction && s.previous().Form != token.Plural
	case t.Is(lexicon.WeakNegation):
		return beforeAction && (s.empty() || s.open.To-s.open.From == 1 && s.previous().Is(lexicon.Subject))
	}
	return t.Is(lexicon.Negation)
}

// endsScope finds where a request begins when no comma marks it, as in "don't
// restart it check the logs" or "when you get a minute please restart it".
func (s *splitter) endsScope(t *Term) bool {
	if s.open.Role != Negated && s.open.Role != Background || s.open.To-s.open.From < 2 {
		return false
	}
	if t.Is(lexicon.Filler) {
		return t.Is(lexicon.Command)
	}
	previous := s.previous()
	if !t.Is(lexicon.Verb) || t.Form != token.Plain || previous.Is(lexicon.Article|lexicon.Subject) {
		return false
	}
	if s.open.Role == Background {
		// Chinese verbs have no ending that would tell an order from a report.
		return t.Is(lexicon.Ask) || s.Tokens[t.From].Kind != token.Han
	}
	if previous.Is(lexicon.Verb) {
		return previous.Is(lexicon.Action) && t.Is(lexicon.Ask)
	}
	return s.open.Traits&(lexicon.Verb|lexicon.Diagnosis) != 0
}

// isTimePhrase reports whether the clause so far is like 升級之後, an action and then "after".
func (s *splitter) isTimePhrase() bool {
	return s.open.Traits&lexicon.Action != 0 && s.open.Traits&(lexicon.Ask|lexicon.Command) == 0 &&
		s.open.To-s.open.From > 1 && s.Terms[s.open.To-2].Is(lexicon.Action|lexicon.Aspect)
}
