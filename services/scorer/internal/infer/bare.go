package infer

import (
	"github.com/signalbox-router/signalbox/internal/hanzi"
	"github.com/signalbox-router/signalbox/services/scorer/internal/lex"
)

// readBare takes in names that have no noun. If one is a service, so are the others.
func (c *clause) readBare(list []name, besideService bool) {
	head, tail := list[0], list[len(list)-1]
	if head.class == lex.Instance {
		c.hasSubject, c.subject = true, true
	}
	if head.class == lex.Place && c.sentence.Has(lex.Cluster) && c.isMoveTo(c.before(head.first, determiners)) { // "to the new one"
		c.clusters.crossed.keep(c.action.through(head.span))
	}
	known, unknown := besideService, false
	for _, n := range list {
		known = known || c.isKnownService(n)
		unknown = unknown || n.class == lex.Unknown || n.class == lex.Service
	}
	if !known {
		if !unknown || c.guesses >= maxGuesses || !c.standsAsService(head, tail) {
			return
		}
		c.guesses += len(list)
	}
	for _, n := range list {
		switch {
		case n.class == lex.Place, n.class == lex.Instance,
			n.class == lex.Common && (len(list) < 3 || c.tokens[n.last].Is(lex.Finished|lex.Ongoing)),
			n.class == lex.Unknown && n.chinese && n.end-n.start > maxChineseName:
		default:
			c.service(n.span)
		}
	}
}

// maxChineseName is in bytes. A longer run of unknown characters is more likely a phrase.
const maxChineseName = 4 * hanzi.Size

// isKnownService reports whether a name is a service by its spelling.
func (c *clause) isKnownService(n name) bool {
	if n.class != lex.Service {
		return n.class == lex.Product
	}
	last := c.tokens[n.last].Class
	switch {
	case n.first == 0 && determiners.Has(c.at(n.last+1).Class) && !n.chinese, // "search the logs"
		last != lex.Service && (!n.chinese || last != lex.Unknown), // "payment data"
		c.classBefore(n.first, 1<<lex.Filler) == lex.Number:        // "3 more workers"
		return false
	}
	return c.sentence&operations != 0 || c.action.found() && c.at(n.first-1).Class == lex.Preposition
}

var (
	// traits are what a service can be said to have or to suffer.
	traits = lex.SetOf(lex.Metric, lex.Part, lex.Record, lex.Symptom, lex.Version)
	// holdings are the larger things that belong to a service.
	holdings = lex.SetOf(lex.Volume, lex.Deployment, lex.StatefulSet, lex.Database, lex.Pod, lex.Playbook, lex.DataChange, lex.Migration)
	// links may stand between a service and what is said of it.
	links = lex.SetOf(lex.Of, lex.Be, lex.Every, lex.Several, lex.Touch, lex.Past, lex.Filler, lex.Need, lex.Article)
)

// standsAsService reports whether a list of unknown names stands where services do.
func (c *clause) standsAsService(head, tail name) bool {
	switch next := c.at(tail.last + 1).Class; {
	case tail.chinese: // 抽獎的延遲, 重啟抽獎
		return tail.end-tail.start > hanzi.Size &&
			(next == lex.Of && c.at(tail.last+2).Class == lex.Metric || c.at(head.first-1).Class == lex.Operate && next == lex.None)
	case c.chinese: // an unknown Latin word among Chinese ones is a name, unless of a place
		previous := c.at(head.first - 1).Class
		return c.sentence&(operations|changes) != 0 && previous != lex.To && previous != lex.MoveTo && previous != lex.From
	}
	at := c.before(head.first, determiners|lex.SetOf(lex.Several, lex.Every, lex.Place))
	previous, endsPlainly := c.at(at), c.tokens[tail.last].Class == lex.Common
	switch {
	case previous.Class == lex.Operate, previous.Class == lex.Inspect:
		return !previous.Is(lex.Plural) && (tail.class == lex.Service || !endsPlainly)
	case endsPlainly, previous.Class == lex.To && at < head.first-1, c.at(head.first-1).Class == lex.Article,
		c.at(head.first-1).Class == lex.Number, head.first == 0 && determiners.Has(c.at(tail.last+1).Class):
		return false
	}
	// A capital tells "in Lisbon" from "in geo".
	return c.isDescribed(tail) || c.text[head.start] > 'Z' && c.isObject(at, tail)
}

// isDescribed reports whether what follows a name is said of a service.
func (c *clause) isDescribed(n name) bool {
	at := c.after(n.last, links)
	switch next := c.at(at); next.Class {
	case lex.Operate: // "geo needs restarting", "give geo a restart"
		return next.Traits != 0 || c.at(at-1).Class == lex.Article
	case lex.Preposition: // "geo in the shop namespace"
		where := c.classAfter(at, determiners|names)
		return where == lex.Namespace || where == lex.Cluster
	default:
		return traits.Has(next.Class) || next.Class == lex.MoveTo
	}
}

// isObject reports whether the word at an index, which is before a name, takes a service.
func (c *clause) isObject(at int, n name) bool {
	switch next := c.at(n.last + 1).Class; c.at(at).Class {
	case lex.None: // "geo: CPU is at 95%"
		return next == lex.None && n.first == n.last && c.sentence.Has(lex.Metric)
	case lex.Run: // "take geo to 5 replicas"
		return (next == lex.From || next == lex.To) && c.classes&(traits|1<<lex.Pod) != 0
	case lex.Move, lex.Change, lex.Look, lex.Dependency:
		return c.sentence&operations != 0 && c.classes&(holdings|1<<lex.Metric|1<<lex.Record) == 0 || next == lex.To && c.classes&traits != 0
	case lex.Preposition, lex.From: // "the latency of geo"
		return (traits | holdings).Has(c.classBefore(at, lex.SetOf(lex.Common, lex.Thing, lex.Filler, lex.Be)))
	}
	return false
}
