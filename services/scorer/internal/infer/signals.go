package infer

import (
	"math/bits"

	"github.com/signalbox-router/signalbox/services/scorer/internal/lex"
)

// signals are the words that show a factor without naming anything.
var signals = lex.SetOf(lex.Metric, lex.Column, lex.DataChange, lex.Migration, lex.DataRead, lex.AcrossNamespaces,
	lex.AcrossClusters, lex.Critical, lex.Playbook, lex.Approval, lex.Multisig)

// movable is what else a "migration" may be of.
var movable = lex.SetOf(lex.Cluster, lex.Namespace, lex.Volume, lex.StatefulSet, lex.Pod, lex.AcrossClusters, lex.AcrossNamespaces)

func (c *clause) readSignal(i int) {
	t := c.tokens[i]
	words := spanOf(t)
	switch t.Class {
	case lex.Metric:
		if bit := uint64(1) << t.ID; c.metricsSet&bit == 0 && c.classAfter(i, 1<<lex.And|1<<lex.Metric) != lex.Thing {
			c.metrics[bits.OnesCount64(c.metricsSet)] = words
			c.metricsSet |= bit
		}
	case lex.Column:
		c.readHint(t)
	case lex.Migration:
		if c.sentence&movable == 0 && c.classes&lex.SetOf(lex.Run, lex.Change, lex.Operate, lex.Table) != 0 {
			c.useDatabase(words)
		}
	case lex.DataChange, lex.DataRead:
		c.useDatabase(words)
	case lex.AcrossNamespaces:
		c.namespaces.crossed.keep(words)
	case lex.AcrossClusters:
		c.clusters.crossed.keep(words)
	case lex.Critical:
		if !c.isAsked(i) {
			c.critical.keep(words)
		}
	case lex.Playbook:
		if !c.isAsked(i) && !c.isWanted(i) {
			c.playbook.keep(words)
		}
	case lex.Approval:
		c.approvers.keep(c.severalApprovers(i))
	case lex.Multisig:
		c.approvers.keep(words)
	}
}

// isAsked reports whether the clause asks if the word at i applies: "is this critical?"
func (c *clause) isAsked(i int) bool {
	skipped := determiners | names | lex.SetOf(lex.Filler, lex.Be, lex.Touch, lex.Of)
	previous := c.classBefore(i, skipped)
	return previous == lex.Whether || previous == lex.Question && c.at(i-1).Class == lex.Question ||
		c.chinese && c.classAfter(i, lex.SetOf(lex.Filler, lex.Of)) == lex.Whether ||
		c.tokens[0].Class == lex.Be && !c.chinese && i == len(c.tokens)-1
}

// isWanted reports whether the runbook at i is yet to be written.
func (c *clause) isWanted(i int) bool {
	for j, t := range c.tokens[:i] {
		if t.Class == lex.Author && !t.Is(lex.Finished) && (j == 0 || c.chinese || c.classBefore(i, determiners|names) == lex.Author) {
			return true
		}
	}
	article := c.before(i, names)
	verb := c.at(article - 1)
	return c.at(article).Class == lex.Article && !verb.Is(lex.Finished) && lex.SetOf(lex.Change, lex.Need, lex.Run).Has(verb.Class)
}

// severalApprovers returns the words that ask for more than one approval, if the
// word at i is among such.
func (c *clause) severalApprovers(i int) span {
	t := c.tokens[i]
	people := names | determiners | lex.SetOf(lex.Filler, lex.Thing, lex.Of, lex.Need, lex.Be)
	if j := c.before(i, people|1<<lex.To|1<<lex.Touch); c.countsSeveral(j) || c.at(j).Class == lex.And && j < i-1 && !c.action.found() {
		return spanOf(c.tokens[j]).through(spanOf(t))
	}
	if by := c.at(i + 1).Class; by == lex.From || by == lex.Preposition {
		if j := c.after(i+1, people|1<<lex.Preposition); c.countsSeveral(j) || c.at(j).Class == lex.And {
			return spanOf(t).through(spanOf(c.tokens[min(j+1, len(c.tokens)-1)]))
		}
	}
	if t.Is(lex.Plural) && c.classes.Has(lex.Need) {
		return spanOf(t)
	}
	return span{}
}

func (c *clause) countsSeveral(i int) bool {
	t := c.at(i)
	return t.Class == lex.Several || t.Class == lex.Number && t.End-t.Start == 1 && c.text[t.Start] > '1'
}
