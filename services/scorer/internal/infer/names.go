package infer

import "github.com/signalbox-router/signalbox/services/scorer/internal/lex"

// A name is one or a few words that stand for one thing: "user profile".
type name struct {
	span
	id uint32
	// class is that of its most telling word.
	class       lex.Class
	chinese     bool
	first, last int
}

const maxNameWords = 3

// readName reads the name that begins at i.
func (c *clause) readName(i int) name {
	t := c.tokens[i]
	n := name{span: spanOf(t), id: t.ID, class: t.Class, chinese: t.Is(lex.Chinese), first: i, last: i}
	for n.last-i+1 < maxNameWords {
		t = c.at(n.last + 1)
		if !names.Has(t.Class) || t.Is(lex.Chinese) != n.chinese || t.Is(c.ignored) || (t.Class == lex.Place) != (n.class == lex.Place) ||
			t.Class == lex.Instance || n.class == lex.Instance || t.Is(lex.Finished|lex.Ongoing) {
			break
		}
		n.last++
		switch {
		case n.chinese && n.class == lex.Unknown && t.Class == lex.Service: // the unknown characters are some other word
			n.span, n.id, n.class = spanOf(t), t.ID, t.Class
		case n.class == lex.Place || t.Class != lex.Common && !n.chinese:
			n.end, n.id = t.End, n.id*31+t.ID
			if n.class == lex.Common || t.Class != lex.Unknown {
				n.class = t.Class
			}
		case kinds.Has(c.at(n.last + 1).Class):
			n.end = t.End
		}
	}
	return n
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
	if c.at(before).Class == lex.Determiner && len(c.words(before)) > len("these")-1 {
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
		c.service(n)
	case kind.Class == lex.Cluster && n.class == lex.Product:
		c.service(n)
	case kind.Class == lex.Namespace || kind.Class == lex.Cluster:
		c.readScopeName(n, noun)
	case kind.Class == lex.Pod && kind.Is(lex.Plural), kind.Class == lex.Volume, kind.Class == lex.Thing && noun > n.last:
		// "The geo pods" are the service's, and "the geo pod" is one pod.
		if n.class == lex.Service || n.class == lex.Product || n.class == lex.Unknown && !n.chinese && kind.Class != lex.Thing && noun > n.last && !kind.Is(lex.Joined) {
			c.service(n)
		}
	}
	c.claimed = noun + 1
}

func (c *clause) service(n name) {
	c.hasSubject = true
	c.addService(n.id, n.span)
}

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
	if !known && (!unknown || !c.standsAsService(head, tail)) {
		return
	}
	for _, n := range list {
		switch {
		case n.class == lex.Place, n.class == lex.Instance,
			n.class == lex.Common && (len(list) < 3 || c.tokens[n.last].Is(lex.Finished|lex.Ongoing)),
			n.class == lex.Unknown && n.chinese && n.end-n.start > maxChineseName:
		default:
			c.service(n)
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
	if c.tokens[tail.last].Class == lex.Common {
		return false
	}
	at := c.before(head.first, determiners|lex.SetOf(lex.Several, lex.Every, lex.Place))
	previous := c.at(at)
	switch next := c.at(c.after(tail.last, between)); {
	case previous.Class == lex.Operate, previous.Class == lex.Inspect:
		return !previous.Is(lex.Plural)
	case c.at(head.first-1).Class == lex.Article, head.first == 0 && determiners.Has(c.at(tail.last+1).Class):
		return false
	case owned.Has(next.Class), next.Class == lex.Operate && next.Traits != 0, next.Class == lex.MoveTo:
		return true
	case previous.Class == lex.Move, previous.Class == lex.Change, previous.Class == lex.Look, previous.Class == lex.Dependency:
		return c.sentence&operations != 0 && c.classes&ownedToo&^(1<<lex.Version|1<<lex.Symptom|1<<lex.Part) == 0 ||
			c.at(tail.last+1).Class == lex.To && c.classes&owned != 0
	case previous.Class == lex.Preposition, previous.Class == lex.From:
		return ownedToo.Has(c.classBefore(at, lex.SetOf(lex.Common, lex.Setting, lex.Filler, lex.Be))) && !c.isCapitalised(head)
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
