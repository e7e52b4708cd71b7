package infer

import (
	"strings"

	"github.com/signalbox-router/signalbox/services/scorer/internal/lex"
)

// A name is one or a few words that stand for one thing: "user profile".
type name struct {
	span
	// class is that of its most telling word.
	class       lex.Class
	chinese     bool
	first, last int
}

const maxNameWords = 3

// readName reads the name that begins at i.
func (c *clause) readName(i int) name {
	t := c.tokens[i]
	n := name{span: spanOf(t), class: t.Class, chinese: t.Is(lex.Chinese), first: i, last: i}
	for n.last-i+1 < maxNameWords {
		t = c.at(n.last + 1)
		if !names.Has(t.Class) || t.Is(lex.Chinese) != n.chinese || t.Is(c.ignored) || (t.Class == lex.Place) != (n.class == lex.Place) ||
			t.Class == lex.Instance || n.class == lex.Instance || t.Is(lex.Finished|lex.Ongoing) || !c.touches(n.last) {
			break
		}
		n.last++
		switch {
		case n.chinese && n.class == lex.Unknown && t.Class == lex.Service: // the unknown characters are some other word
			n.span, n.class = spanOf(t), t.Class
		case n.class == lex.Place || t.Class != lex.Common && !n.chinese:
			n.end = t.End
			if n.class == lex.Common || t.Class != lex.Unknown {
				n.class = t.Class
			}
		case kinds.Has(c.at(n.last + 1).Class):
			n.end = t.End
		}
	}
	return n
}

// touches reports whether at most a space follows the token at i before the next.
func (c *clause) touches(i int) bool {
	gap := c.text[c.tokens[i].End:c.tokens[i+1].Start]
	return gap == "" || gap == " "
}

// borrowable words have a meaning of their own, yet may be used as a name.
var borrowable = verbs&^(1<<lex.DataChange) | lex.SetOf(lex.ServiceNoun, lex.Thing, lex.Part, lex.Record, lex.Column, lex.Approval)

// isBorrowed reports whether the word at i is a name, as in "the apps namespace" or
// "the review service".
func (c *clause) isBorrowed(i int) bool {
	const nouns = 1<<lex.Namespace | 1<<lex.Cluster | 1<<lex.ServiceNoun | 1<<lex.Deployment | 1<<lex.StatefulSet
	t, previous := c.tokens[i], c.at(i-1).Class
	if t.Is(lex.Chinese | lex.Finished | lex.Joined) {
		return false
	}
	return lex.Set(nouns).Has(c.at(i+1).Class) && (previous == lex.Determiner || !verbs.Has(t.Class) && !names.Has(previous) && previous != lex.Article) ||
		previous == lex.Namespace && t.Class != lex.Thing && !c.at(i-1).Is(lex.Plural) && !names.Has(c.at(i-2).Class) && !names.Has(c.at(i+1).Class)
}

// readNames reads a list of names, settles what they stand for, and returns its end.
func (c *clause) readNames(i int) int {
	var buffer [12]name
	list := append(buffer[:0], c.readName(i))
	for len(list) < cap(list) {
		last := list[len(list)-1].last
		next := c.after(last, determiners|1<<lex.And)
		if c.at(last+1).Class != lex.And || !names.Has(c.at(next).Class) || c.at(next).Is(c.ignored) {
			break
		}
		list = append(list, c.readName(next))
	}
	last := list[len(list)-1].last

	noun := c.nounOf(list)
	if noun < 0 {
		c.readBare(list, false)
		return last + 1
	}
	kind := c.tokens[noun]
	if noun > last && len(list) > 1 && !c.sharedBy(list, kind) {
		c.readBare(list[:len(list)-1], serviceKinds.Has(kind.Class))
		list = list[len(list)-1:]
	}
	for _, n := range list {
		if kind.Is(lex.Joined) && n.last+1 == noun {
			n.end = kind.End
		}
		c.readNamed(n, noun)
	}
	return last + 1
}

// nounOf returns the index of the noun that says what a list stands for, or -1.
func (c *clause) nounOf(list []name) int {
	head, tail := list[0], list[len(list)-1]
	after := tail.last + 1
	if c.chinese { // 甲、乙這兩個服務, but not 甲所有 Pod
		after = c.after(tail.last, lex.SetOf(lex.Determiner, lex.Several, lex.Number))
	}
	if !kinds.Has(c.at(after).Class) || c.at(after).Is(c.ignored) {
		after = -1
	}
	// "deployment geo" and "a pod named geo".
	before := head.first - 1
	if c.at(before).Class == lex.Determiner && (c.words(before) == "named" || c.words(before) == "called") {
		before--
	}
	noun := c.at(before)
	switch {
	case !kinds.Has(noun.Class), before+1 == c.claimed && !noun.Is(lex.Plural), noun.Class == lex.Engine, noun.Is(lex.Joined), head.chinese,
		head.class == lex.Common && noun.Class != lex.Namespace && !noun.Is(lex.Plural) && c.text[noun.End] != '/':
		return after
	case after >= 0 && c.at(after).Is(lex.Joined) && noun.Class != lex.Namespace && noun.Class != lex.Pod && noun.Class != lex.Thing:
		return after
	case after >= 0 && c.at(after).Is(lex.Joined):
		c.tokens[after].Class = lex.Filler // the namespace orders-db is no database
	}
	return before
}

func (c *clause) words(i int) string { return c.text[c.tokens[i].Start:c.tokens[i].End] }

// sharedBy reports whether the noun after a list goes with every name in it.
func (c *clause) sharedBy(list []name, noun lex.Token) bool {
	switch {
	case noun.Is(lex.Joined):
		return false
	case noun.Is(lex.Plural) || c.chinese:
		return true
	}
	before := c.classBefore(list[0].first, determiners)
	return (noun.Class == lex.Namespace || noun.Class == lex.Cluster) && (prepositions.Has(before) || before == lex.Several)
}

var serviceKinds = lex.SetOf(lex.ServiceNoun, lex.Deployment, lex.StatefulSet, lex.Database, lex.Engine)

// readNamed takes in a name whose kind is given by the noun at an index.
func (c *clause) readNamed(n name, noun int) {
	kind := c.tokens[noun]
	switch {
	case serviceKinds.Has(kind.Class):
		if n.class == lex.Place && !kind.Is(lex.Joined) || c.modifies(noun) && n.class != lex.Service {
			return
		}
		c.service(n.span)
	case kind.Class == lex.Cluster && n.class == lex.Product:
		c.service(n.span)
	case kind.Class == lex.Namespace || kind.Class == lex.Cluster:
		c.readScopeName(n, noun)
	case kind.Class == lex.Pod && kind.Is(lex.Plural), kind.Class == lex.Volume, kind.Class == lex.Thing && noun > n.last:
		// "The geo pods" are the service's, and "the geo pod" is one pod.
		owner := n.class == lex.Unknown && !n.chinese && noun > n.last && c.at(n.first-1).Class != lex.Article
		if n.class == lex.Service || n.class == lex.Product || owner && kind.Class != lex.Thing && !kind.Is(lex.Joined) {
			c.service(n.span)
		}
	}
	c.claimed = noun + 1
}

func (c *clause) service(words span) {
	c.hasSubject, c.subject = true, true
	if c.named == maxServices || words.end-words.start > maxEvidence {
		return
	}
	for _, known := range c.services[:c.named] {
		if c.same(known, words) {
			return
		}
	}
	c.services[c.named] = words
	c.named++
}

func (c *clause) same(a, b span) bool {
	return a.end-a.start == b.end-b.start && strings.EqualFold(c.text[a.start:a.end], c.text[b.start:b.end])
}
