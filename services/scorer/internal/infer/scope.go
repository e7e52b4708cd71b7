package infer

import (
	"strings"

	"github.com/signalbox-router/signalbox/services/scorer/internal/lex"
)

// A scope is what is known of the namespaces, or of the clusters, in a text.
type scope struct {
	// first is the first one that was named.
	first span
	// crossed shows that there are two or more.
	crossed span
}

func (c *clause) scopeOf(noun int) *scope {
	if c.tokens[noun].Class == lex.Namespace {
		return &c.namespaces
	}
	return &c.clusters
}

// readScopeName takes in the name of a namespace or a cluster.
func (c *clause) readScopeName(n name, noun int) {
	// In "the Kubernetes cluster" and 目前叢集, the word before is no name.
	if n.class == lex.Common && c.tokens[noun].Class == lex.Cluster && !c.tokens[noun].Is(lex.Plural) ||
		n.class == lex.Unknown && n.chinese && n.end-n.start > maxChineseName {
		return
	}
	s, words := c.scopeOf(noun), n.span
	if noun > n.last {
		words = words.through(spanOf(c.tokens[noun]))
	}
	if !s.first.found() {
		s.first = n.span
	} else if !c.same(s.first, n.span) {
		s.crossed.keep(s.first.through(words))
	}
}

// readScope takes in the word "namespace" or "cluster", and what it says of their number.
func (c *clause) readScope(i int) {
	t := c.tokens[i]
	quantifier := c.before(i, lex.SetOf(lex.Determiner, lex.Place, lex.Common, lex.Product, lex.Engine, lex.Database, lex.Of))
	lead := c.before(i, determiners|names|lex.SetOf(lex.Engine, lex.Database, lex.Of))
	var from int
	switch q := c.at(quantifier); {
	case q.Class == lex.Every && c.listsThem(quantifier, i):
		return
	case q.Class == lex.Every && (t.Is(lex.Plural) || c.chinese || !strings.EqualFold(c.words(quantifier), "all")),
		q.Class == lex.Several && (t.Is(lex.Plural) || c.chinese || quantifier == i-1),
		q.Class == lex.Number && c.words(quantifier) != "1" && (t.Is(lex.Plural) || c.at(quantifier+1).Is(lex.Chinese) && c.at(quantifier+1).Class == lex.Determiner):
		from = quantifier
	case t.Is(lex.Plural) && prepositions.Has(c.at(lead).Class), c.isMoveTo(lead), c.isJourney(lead, i), c.isPair(lead, i):
		from = lead
	default:
		return
	}
	c.scopeOf(i).crossed.keep(spanOf(c.tokens[from]).through(spanOf(t)))
}

// listsThem reports whether the clause asks only which ones exist: "list all namespaces".
func (c *clause) listsThem(quantifier, noun int) bool {
	return c.classBefore(quantifier, 1<<lex.Filler) == lex.Look && (!c.chinese || noun+1 == len(c.tokens))
}

// isMoveTo reports whether the token at i is the "to" of "move it to".
func (c *clause) isMoveTo(i int) bool {
	class := c.at(i).Class
	return class == lex.MoveTo && i > 0 || class == lex.To && c.classes.Has(lex.Move) && c.action.found()
}

// isJourney reports whether the noun is at one end of "from staging to production".
func (c *clause) isJourney(lead, noun int) bool {
	switch c.at(lead).Class {
	case lex.From:
		to := c.after(noun, names|changes&^(1<<lex.MoveTo))
		return (c.at(to).Class == lex.To || c.at(to).Class == lex.MoveTo) && names.Has(c.classAfter(to, determiners)) &&
			!kinds.Has(c.classAfter(to, determiners|names))
	case lex.To:
		origin := c.before(lead, changes)
		return names.Has(c.at(origin).Class) && c.classBefore(origin, names|determiners) == lex.From
	}
	return false
}

// isPair reports whether the noun is in "in the old cluster and the new one".
func (c *clause) isPair(lead, noun int) bool {
	other := c.after(noun+1, determiners)
	return c.claimed == noun+1 && c.at(lead).Class != lex.None && c.at(noun+1).Class == lex.And &&
		c.at(other).Class == lex.Place && !(kinds | names).Has(c.at(other+1).Class)
}
