// Package infer reads the factors of a complexity score from a request's text.
//
// It works by a small grammar rather than a list of names, so a team's own services
// are known by where they stand: before "deployment", after "restart", or beside
// another service. Time is linear in the text, and memory is constant.
package infer

import (
	"math/bits"
	"strings"

	"github.com/signalbox-router/signalbox/internal/complexity"
	"github.com/signalbox-router/signalbox/services/scorer/internal/lex"
)

const (
	// maxServices is far more than it takes to reach the highest score.
	maxServices = 24
	// maxGuesses keeps the wrong guesses in a long text from adding up to a high score.
	maxGuesses = 3
	// maxEvidence bounds, in bytes, the words that are quoted for one finding.
	maxEvidence = 120
	maxText     = 1 << 30
)

// A span is some of the text. The zero span is none of it.
type span struct{ start, end int32 }

func spanOf(t lex.Token) span { return span{t.Start, t.End} }

func (s span) found() bool { return s.end > 0 }

// keep sets the span unless it is set.
func (s *span) keep(words span) {
	if !s.found() {
		*s = words
	}
}

// through returns the span from s to the end of a later one, or the later one
// alone when that would be too long to quote.
func (s span) through(later span) span {
	if !s.found() || s.start > later.start || later.end-s.start > maxEvidence {
		return later
	}
	return span{s.start, later.end}
}

// facts are what has been learnt of a text so far.
type facts struct {
	services [maxServices]span
	named    int
	// guesses counts the services that only their place in a sentence showed.
	guesses int
	// unnamed is "the database" or "the deployment", which counts when nothing is named.
	unnamed span

	metrics    [64]span
	metricsSet uint64

	namespaces, clusters                  scope
	stateful, database                    span
	critical, playbook, approvers, change span
	// looseChange is a change whose object is in some other clause: "restart it".
	looseChange span
	// hint is the first word that may be about a database, and may not.
	hint lex.Token

	// subject means that some service or pod is what the request is about.
	subject bool
	// spared means that something was left out for being the object of "don't restart".
	spared bool
}

// Append adds the findings in a text to dst. Their words are parts of the text.
func Append(dst []complexity.Finding, text string) []complexity.Finding {
	text = text[:min(len(text), maxText)]
	var f facts
	f.read(text, lex.Negated|lex.Spared)
	if f.spared && !f.subject {
		// "Don't restart the orders database, just check it" is still about that database.
		f = facts{}
		f.read(text, lex.Negated)
	}
	return f.findings(dst, text)
}

// operations are the classes that show a sentence to be about running software.
var operations = lex.SetOf(lex.Operate, lex.Inspect, lex.Metric, lex.Symptom, lex.Part, lex.Version, lex.Product,
	lex.Deployment, lex.StatefulSet, lex.Database, lex.Engine, lex.Namespace, lex.Cluster, lex.Pod, lex.ServiceNoun,
	lex.DataChange, lex.AcrossNamespaces, lex.AcrossClusters, lex.Critical, lex.Playbook, lex.Multisig, lex.Record)

// telling are the classes without which a sentence can hold no factor.
var telling = operations | lex.SetOf(lex.Service, lex.Volume, lex.Table, lex.Column, lex.DataRead, lex.Migration, lex.Approval, lex.Change, lex.Move)

// read takes in a text, passing over the things that have any of the ignored traits.
func (f *facts) read(text string, ignored lex.Trait) {
	var scanner lex.Scanner
	scanner.Reset(text)
	for tokens := scanner.Sentence(); len(tokens) > 0; tokens = scanner.Sentence() {
		var classes lex.Set
		var traits lex.Trait
		for _, t := range tokens {
			classes |= 1 << t.Class
			traits |= t.Traits
		}
		if classes&telling == 0 {
			continue
		}
		for len(tokens) > 0 {
			c := clause{facts: f, text: text, ignored: ignored, sentence: classes, chinese: traits&lex.Chinese != 0}
			c.tokens, tokens = cutClause(tokens)
			c.read()
		}
	}
}

func (f *facts) findings(dst []complexity.Finding, text string) []complexity.Finding {
	add := func(factor complexity.Factor, spans ...span) {
		for _, s := range spans {
			if s.found() {
				dst = append(dst, complexity.Finding{Factor: factor, Words: strings.ToValidUTF8(text[s.start:min(s.end, s.start+maxEvidence)], "")})
			}
		}
	}
	if add(complexity.AffectedServices, f.services[:f.named]...); f.named == 0 {
		add(complexity.AffectedServices, f.unnamed)
	}
	add(complexity.Metrics, f.metrics[:bits.OnesCount64(f.metricsSet)]...)
	add(complexity.CrossNamespace, f.namespaces.crossed)
	add(complexity.CrossCluster, f.clusters.crossed)
	add(complexity.StatefulResource, f.stateful)
	add(complexity.DatabaseOperation, f.database)
	add(complexity.Severity, f.critical)
	add(complexity.HasPlaybook, f.playbook)
	add(complexity.RequiresMultisig, f.approvers)
	if f.change.keep(f.looseChange); f.stateful.found() && f.change.found() {
		add(complexity.RequiresMultisig, f.change)
	}
	return dst
}
