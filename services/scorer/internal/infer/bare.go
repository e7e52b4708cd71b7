package infer

import "github.com/signalbox-router/signalbox/services/scorer/internal/lex"

// readBare takes in names that have no noun. If one is a service, so are the others.
func (c *clause) readBare(list []name, besideService bool) {
	head, tail := list[0], list[len(list)-1]
	if head.class == lex.Instance {
		c.hasSubject, c.subject = true, true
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

// maxChineseName is the length in bytes of four characters. A longer run of unknown
// ones is more likely a phrase.
const maxChineseName = 12

// isKnownService reports whether a name is a service by its spelling.
func (c *clause) isKnownService(n name) bool {
	if n.class == lex.Product {
		return true
	}
	// Not in "search the logs", "payment records" or 通知值班.
	last := c.tokens[n.last]
	return n.class == lex.Service && c.sentence&operations != 0 && !(determiners.Has(c.at(n.last+1).Class) && n.first == 0) &&
		(last.Class == lex.Service || n.chinese && last.Class == lex.Unknown)
}

var (
	// owned is what a service can be said to have, be or undergo.
	owned    = lex.SetOf(lex.Metric, lex.Part, lex.Record, lex.Symptom, lex.Version)
	between  = lex.SetOf(lex.Of, lex.Be, lex.Every, lex.Several, lex.Touch, lex.Past, lex.Filler, lex.Need, lex.Article)
	ownedToo = owned | lex.SetOf(lex.Volume, lex.Deployment, lex.StatefulSet, lex.Database, lex.Pod, lex.Playbook, lex.DataChange, lex.Migration)
)

// standsAsService reports whether unknown names stand where services do.
func (c *clause) standsAsService(head, tail name) bool {
	if tail.chinese {
		next := c.classAfter(tail.last, 1<<lex.Of)
		return next == lex.Metric && c.at(tail.last+1).Class == lex.Of && tail.end-tail.start > 3 ||
			c.at(head.first-1).Class == lex.Operate && c.at(tail.last+1).Class == lex.None && tail.end-tail.start > 3
	}
	if c.chinese { // an unknown Latin word among Chinese ones is a name
		return c.sentence&(operations|changes) != 0 && !c.isDestination(head)
	}
	at := c.before(head.first, determiners|lex.SetOf(lex.Several, lex.Every, lex.Place))
	previous := c.at(at)
	switch next := c.at(c.after(tail.last, between)); {
	case previous.Class == lex.Operate, previous.Class == lex.Inspect:
		return !previous.Is(lex.Plural) && (tail.class == lex.Service || c.tokens[tail.last].Class != lex.Common)
	case c.tokens[tail.last].Class == lex.Common, previous.Class == lex.To && at < head.first-1,
		c.at(head.first-1).Class == lex.Article, head.first == 0 && determiners.Has(c.at(tail.last+1).Class):
		return false
	case owned.Has(next.Class), next.Class == lex.Operate && next.Traits != 0, next.Class == lex.MoveTo:
		return true
	case previous.Class == lex.Move, previous.Class == lex.Change, previous.Class == lex.Look, previous.Class == lex.Dependency:
		return c.sentence&operations != 0 && c.classes&ownedToo&^(1<<lex.Version|1<<lex.Symptom|1<<lex.Part) == 0 ||
			c.at(tail.last+1).Class == lex.To && c.classes&owned != 0
	case previous.Class == lex.Preposition, previous.Class == lex.From:
		return ownedToo.Has(c.classBefore(at, lex.SetOf(lex.Common, lex.Thing, lex.Filler, lex.Be))) && !c.isCapitalised(head)
	}
	return false
}

// isDestination reports whether a name is where something goes, as in 部署到 foo.
func (c *clause) isDestination(n name) bool {
	previous := c.at(n.first - 1).Class
	return previous == lex.To || previous == lex.MoveTo || previous == lex.From
}

// isCapitalised tells "in Lisbon" from "in geo".
func (c *clause) isCapitalised(n name) bool { return c.text[n.start] <= 'Z' }
