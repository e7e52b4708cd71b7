package infer

import "github.com/signalbox-router/signalbox/services/scorer/internal/lex"

var (
	names = lex.SetOf(lex.Unknown, lex.Common, lex.Service, lex.Product, lex.Place, lex.Instance)
	// kinds are the nouns that say what a name stands for.
	kinds = lex.SetOf(lex.ServiceNoun, lex.Deployment, lex.StatefulSet, lex.Database, lex.Engine, lex.Volume,
		lex.Namespace, lex.Cluster, lex.Pod, lex.Table, lex.Thing)
	changes     = lex.SetOf(lex.Operate, lex.Change, lex.Move, lex.MoveTo, lex.DataChange, lex.Migration)
	verbs       = changes | lex.SetOf(lex.Inspect, lex.Look, lex.Run, lex.Author)
	determiners = lex.SetOf(lex.Article, lex.Determiner)
	quantifiers = lex.SetOf(lex.Every, lex.Several, lex.Number)
)

// A clause is a stretch of a sentence with one action at most.
type clause struct {
	*facts
	text    string
	tokens  []lex.Token
	ignored lex.Trait
	// sentence holds the classes in the whole sentence, and classes those in the clause.
	sentence, classes lex.Set
	chinese           bool

	// action is the change that the clause asks for, if any.
	action span
	// claimed is one more than the index of the last noun that was given a name.
	claimed int
	// hasSubject and hasState say what the clause itself mentions.
	hasSubject, hasState bool
}

// cutClause returns the first clause of a sentence, and the rest. A comma inside a
// list of names becomes an "and".
func cutClause(tokens []lex.Token) (first, rest []lex.Token) {
	for i := range tokens {
		switch t := &tokens[i]; {
		case t.Class == lex.Comma && inList(tokens, i):
			t.Class = lex.And
		case t.Class == lex.Afterwards:
			return tokens[:i+1], tokens[i+1:]
		case t.Class == lex.Comma, t.Class == lex.Break,
			t.Class == lex.And && i+1 < len(tokens) && (verbs.Has(tokens[i+1].Class) || tokens[i+1].Class == lex.Negator):
			return tokens[:i], tokens[i+1:]
		}
	}
	return tokens, nil
}

// inList reports whether the comma at i parts the items of a list.
func inList(tokens []lex.Token, i int) bool {
	if i == 0 || !(names | kinds | 1<<lex.Metric).Has(tokens[i-1].Class) {
		return false
	}
	next := i + 1
	for next < len(tokens) && next < i+4 && (names | 1<<lex.Metric).Has(tokens[next].Class) {
		next++
	}
	if next == len(tokens) {
		return tokens[next-1].Class != lex.Place
	}
	after := tokens[next]
	if next == i+1 {
		return after.Class == lex.And && next+1 < len(tokens) && (names | determiners).Has(tokens[next+1].Class)
	}
	return after.Class == lex.And || after.Class == lex.Comma || after.Class == lex.Several || kinds.Has(after.Class) && after.Is(lex.Plural) ||
		i > 1 && tokens[i-2].Class == lex.And
}

// at returns the token at i, which beyond the clause's ends is of no class.
func (c *clause) at(i int) lex.Token {
	if uint(i) < uint(len(c.tokens)) {
		return c.tokens[i]
	}
	return lex.Token{}
}

// maxSkip bounds every look around a word, which keeps reading linear.
const maxSkip = 7

// before returns the index of the nearest token before i that is of no skipped class.
func (c *clause) before(i int, skipped lex.Set) int {
	j := i - 1
	for j > i-maxSkip && skipped.Has(c.at(j).Class) {
		j--
	}
	return j
}

// after is like [clause.before], in the other direction.
func (c *clause) after(i int, skipped lex.Set) int {
	j := i + 1
	for j < i+maxSkip && skipped.Has(c.at(j).Class) {
		j++
	}
	return j
}

func (c *clause) classBefore(i int, skipped lex.Set) lex.Class {
	return c.at(c.before(i, skipped)).Class
}

func (c *clause) classAfter(i int, skipped lex.Set) lex.Class { return c.at(c.after(i, skipped)).Class }

func (c *clause) read() {
	for i := range c.tokens {
		if borrowable.Has(c.tokens[i].Class) && c.isBorrowed(i) {
			c.tokens[i].Class = lex.Common
		}
		c.classes |= 1 << c.tokens[i].Class
	}
	if c.classes.Has(lex.Negator) || c.classes.Has(lex.Excluded) {
		c.markNegated()
	}
	if c.classes&changes != 0 {
		c.findAction()
	}
	for i := 0; i < len(c.tokens); i++ {
		switch t := c.tokens[i]; {
		case t.Is(c.ignored):
			c.spared = c.spared || t.Is(lex.Spared)
		case names.Has(t.Class):
			i = c.readNames(i) - 1
		case kinds.Has(t.Class):
			c.readKind(i)
		case signals.Has(t.Class):
			c.readSignal(i)
		}
	}
	if c.hasState {
		c.change.keep(c.action)
	} else if !c.hasSubject {
		c.looseChange.keep(c.action)
	}
}
