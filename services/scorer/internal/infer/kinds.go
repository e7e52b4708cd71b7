package infer

import (
	"strings"

	"github.com/signalbox-router/signalbox/services/scorer/internal/lex"
)

// modifies reports whether the noun at i only describes the next: "the database team".
func (c *clause) modifies(i int) bool {
	next := c.at(i + 1)
	switch c.tokens[i].Class {
	case lex.Namespace, lex.Cluster:
		return (next.Class == lex.Thing || next.Class == lex.Pod) && !c.tokens[i].Is(lex.Plural) && c.at(i+2).Class != lex.Instance
	case lex.Engine:
		return next.Class == lex.Thing || next.Class == lex.Namespace || next.Class == lex.Pod && strings.EqualFold(c.words(i+1), "pod")
	case lex.Database:
		return next.Class == lex.Thing || next.Class == lex.Namespace
	}
	return false
}

// readKind takes in a noun such as "StatefulSet". Any name before it has been read.
func (c *clause) readKind(i int) {
	t := c.tokens[i]
	// "What is a StatefulSet?" is about none.
	if c.modifies(i) || c.at(i-1).Class == lex.Article && c.classes.Has(lex.Question) {
		return
	}
	switch t.Class {
	case lex.Namespace, lex.Cluster:
		c.readScope(i)
	case lex.Pod:
		c.hasSubject, c.subject = true, true
	case lex.Table:
		if c.action.found() && (c.claimed == i+1 || names.Has(c.at(i+1).Class) && !c.at(i+1).Is(lex.Chinese)) {
			c.useDatabase(spanOf(t))
		}
		c.readHint(t)
	case lex.Volume:
		if c.claimed == i+1 || c.sentence&operations != 0 || c.words(i) != "volume" {
			c.useState(spanOf(t))
		}
	case lex.Deployment:
		c.unnamedService(i)
	case lex.StatefulSet:
		c.unnamedService(i)
		c.useState(spanOf(t))
	case lex.Engine, lex.Database:
		c.readDatabase(i)
	}
}

// unnamedService takes in a noun that may stand for one service: "scale the deployment".
func (c *clause) unnamedService(i int) {
	one := !c.tokens[i].Is(lex.Plural) && c.classBefore(i, 1<<lex.Of) != lex.Every
	if c.chinese { // which has no plural, so that 列出 Deployment is about many
		one = one && (c.action.found() || c.at(i-1).Class == lex.Determiner)
	}
	if one {
		c.unnamed.keep(spanOf(c.tokens[i]))
	}
}

func (c *clause) readDatabase(i int) {
	t := c.tokens[i]
	if t.Class == lex.Engine && c.claimed != i+1 && c.at(i-1).Class != lex.Of && (c.at(i-1).Class != lex.To || !c.database.found()) {
		c.service(spanOf(t))
	}
	c.unnamedService(i)
	if c.classBefore(i, determiners|names|1<<lex.Of) == lex.Dependency {
		c.stateful.keep(spanOf(t))
		return
	}
	c.useState(spanOf(t))
	c.database.keep(spanOf(t))
}

func (c *clause) useState(words span) {
	c.hasState, c.subject = true, true
	c.stateful.keep(words)
}

// useDatabase takes in words that imply a database without naming one.
func (c *clause) useDatabase(words span) {
	c.useState(words)
	c.database.keep(words)
	c.unnamed.keep(words)
}

// readHint takes in a word such as "table" or "index". It takes two to show a database.
func (c *clause) readHint(t lex.Token) {
	switch {
	case c.hint.Class == lex.None || t.Start-c.hint.End > maxEvidence:
		c.hint = t
	case c.hint.ID != t.ID && (c.action.found() || c.sentence&operations != 0 || c.classes.Has(lex.Service)):
		c.useDatabase(spanOf(c.hint).through(spanOf(t)))
	}
	c.hasState = c.hasState || c.database.found()
}
