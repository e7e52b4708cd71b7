package infer

import "github.com/signalbox-router/signalbox/services/scorer/internal/lex"

var (
	// negatable is what a negation reaches through. It stops at any other word, so
	// "not responding in two clusters" keeps its clusters.
	negatable = names | kinds | changes | determiners | quantifiers | signals |
		lex.SetOf(lex.Touch, lex.Need, lex.Run, lex.Part, lex.And, lex.Of, lex.To, lex.From, lex.Preposition)
	prepositions = lex.SetOf(lex.Preposition, lex.To, lex.From)
	beforeNoun   = determiners | lex.SetOf(lex.Of, lex.From)
	reads        = lex.SetOf(lex.Look, lex.Inspect, lex.Question)
)

// markNegated marks what the clause says is not so, or is not to be done.
func (c *clause) markNegated() {
	for i := 0; i < len(c.tokens); i++ {
		switch t := c.tokens[i]; {
		case t.Class == lex.Excluded, t.Class == lex.Negator && t.Is(lex.Chinese) && c.endsWithVerb(i):
			for j := i - 1; j >= 0 && !verbs.Has(c.tokens[j].Class) && !c.tokens[j].Is(lex.Negated); j-- {
				c.tokens[j].Traits |= lex.Negated
			}
		case t.Class == lex.Negator:
			i = c.negateFrom(i+1) - 1
		}
	}
}

// endsWithVerb reports whether the negation at i has its object before it: 資料庫不用動.
func (c *clause) endsWithVerb(i int) bool {
	return i+2 == len(c.tokens) && c.tokens[i+1].Class == lex.Touch
}

// negateFrom marks the reach of a negation, and returns its end.
func (c *clause) negateFrom(start int) int {
	trait, hasObject := lex.Negated, false
	for i := start; i < len(c.tokens); i++ {
		t := &c.tokens[i]
		switch {
		case !negatable.Has(t.Class),
			t.Class == lex.Common && i == start && (t.Is(lex.Ongoing) || c.at(i-2).Class != lex.None),
			// In "no runbook for geo" and "no logs from geo", geo is still the subject.
			hasObject && trait == lex.Negated && (prepositions.Has(t.Class) || t.Class == lex.Of),
			hasObject && t.Is(lex.Chinese) && verbs.Has(t.Class) && i+1 < len(c.tokens):
			return i
		case changes.Has(t.Class) && !hasObject && t.Class != lex.DataChange && t.Class != lex.Migration:
			t.Traits |= lex.Negated
			trait = lex.Spared
			continue
		}
		t.Traits |= trait
		hasObject = hasObject || (names | kinds | signals | 1<<lex.Part).Has(t.Class)
	}
	return len(c.tokens)
}

// findAction finds the change that the clause asks for. There is none in "why does
// it keep restarting" or "show the migration history".
func (c *clause) findAction() {
	if c.chinese && c.classes.Has(lex.Question) {
		return
	}
	for i, t := range c.tokens {
		if reads.Has(t.Class) && !t.Is(lex.Plural|lex.Finished) && !beforeNoun.Has(c.at(i-1).Class) || i == 0 && t.Class == lex.Be && !t.Is(lex.Chinese) {
			return
		}
		if changes.Has(t.Class) && !t.Is(lex.Negated|lex.Spared) && c.wanted(i) {
			c.action = spanOf(t)
			return
		}
	}
}

func (c *clause) wanted(i int) bool {
	t, next := c.tokens[i], c.at(i+1)
	previous := c.classBefore(i, determiners|lex.SetOf(lex.Of, lex.Database, lex.Engine))
	switch {
	case previous == lex.Past, next.Class == lex.Afterwards, next.Class == lex.Record, next.Class == lex.Symptom && i > 0 && !t.Is(lex.Chinese):
		return false
	case t.Is(lex.Finished):
		return c.classBefore(i, names|kinds|determiners) == lex.Need
	case t.Is(lex.Ongoing):
		return i == 0 || previous == lex.Need || previous == lex.Preposition
	}
	return true
}
