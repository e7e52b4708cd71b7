package model

import (
	"math/bits"

	"github.com/signalbox-router/signalbox/services/intent/internal/clause"
	"github.com/signalbox-router/signalbox/services/intent/internal/lexicon"
	"github.com/signalbox-router/signalbox/services/intent/internal/token"
)

// sense tells an order from a report: "restart" is not "restarted" or "the restart".
func (x *Extractor) sense(i int, c clause.Clause) (id uint32, order bool) {
	term := &x.reading.Terms[i]
	switch {
	case !term.Is(lexicon.Verb):
		return term.Concept.ID, term.Is(lexicon.Diagnosis)
	case term.Form != token.Plain:
		return term.Concept.ID + uint32(term.Form), false
	case i > c.From && x.reading.Terms[i-1].Is(lexicon.Article) && !term.Is(lexicon.Question|lexicon.Diagnosis):
		return term.Concept.ID - 1, false
	case i+1 < c.To && term.Is(lexicon.Action) && x.reading.Terms[i+1].Is(lexicon.Record):
		return term.Concept.ID - 1, false
	case i+2 < c.To && term.Is(lexicon.Action) && x.reading.Terms[i+1].Is(lexicon.Aspect|lexicon.Done|lexicon.Afterward):
		return term.Concept.ID + uint32(token.Past), false
	}
	return term.Concept.ID, true
}

func (x *Extractor) addMeaning(c clause.Clause) {
	x.traits |= c.Traits
	var lastConcept, lastID, verb uint32
	lastKnown, led := true, false
	for i := c.From; i < c.To; i++ {
		term := &x.reading.Terms[i]
		x.addNameParts(i)
		words := x.words(term)
		if term.Concept == nil || term.Is(lexicon.Article) {
			if lastKnown && term.Concept == nil {
				x.add(Wording, i, beside, lastID, words)
			}
			if term.Concept == nil {
				lastID, lastKnown = words, false
				x.strangers++
			}
			continue
		}
		id, order := x.sense(i, c)
		if term.To-term.From > 1 && term.Listed {
			x.add(Wording, i, phrase, words, 0)
		}
		if !lastKnown {
			x.add(Wording, i, beside, lastID, id)
		}
		if i == c.From {
			x.add(Meaning, i, opening, id, 0)
		}
		x.add(Meaning, i, conceptOrder, lastConcept, id)
		if order && !led {
			x.leads, led = append(x.leads, sighting{id, words, i}), true
			x.add(Meaning, i, leadInMood, id, uint32(c.Traits&(lexicon.Command|lexicon.Question))<<1|uint32(min(i-c.From, 1)))
			verb = id
		} else if verb != 0 && term.Is(lexicon.Ops) {
			x.add(Meaning, i, leadObject, verb, id)
			verb = 0
		}
		if term.Is(lexicon.Ops) && !term.Is(lexicon.Verb) {
			x.things++
		}
		x.sight(sighting{id, words, i})
		lastConcept, lastID, lastKnown = id, id, true
	}
	x.add(Meaning, noTerm, conceptOrder, lastConcept, 0)
}

// sight notes a concept that is asked about, once in each of its senses.
func (x *Extractor) sight(s sighting) {
	for _, other := range x.concepts {
		if other.id == s.id {
			return
		}
	}
	if len(x.concepts) < 3*maxPaired {
		x.concepts = append(x.concepts, s)
	}
}

func (x *Extractor) addNameParts(i int) {
	term := &x.reading.Terms[i]
	if term.Listed {
		return
	}
	for j := term.From + 1; j < term.To; j++ {
		if c, n := x.lexicon.Match(x.reading.Tokens[j : j+1]); n > 0 {
			x.add(Meaning, i, conceptInName, c.ID, uint32(x.reading.Tokens[term.From].Kind))
		}
	}
}

// addCombinations relates the concepts to each other and to the verbs that lead
// the clauses. It returns the first of those verbs, or zero.
func (x *Extractor) addCombinations() (main uint32) {
	for i, a := range x.concepts {
		x.add(Meaning, a.term, conceptAlone, a.id, 0)
		if i < maxPaired {
			for _, b := range x.concepts[:i] {
				x.add(Meaning, b.term, conceptPair, min(a.id, b.id), max(a.id, b.id))
			}
		}
	}
	first := sighting{term: noTerm}
	if len(x.leads) > 0 {
		first = x.leads[0]
	}
	last := first
	for i, l := range x.leads {
		x.add(Meaning, l.term, lead, l.id, 0)
		if i > 0 {
			x.add(Meaning, l.term, leadOrder, last.id, l.id)
		}
		last = l
	}
	x.add(Meaning, first.term, lead, first.id, 1)
	x.add(Meaning, last.term, lead, last.id, 2)
	for _, c := range x.concepts[:min(len(x.concepts), maxPaired)] {
		x.add(Meaning, c.term, leadWithConcept, first.id, c.id)
		if first.id != 0 {
			x.add(Wording, first.term, leadWordWithConcept, first.words, c.id)
		}
	}
	shape := uint32(x.traits & (lexicon.Ops | lexicon.Question | lexicon.Command))
	x.add(Meaning, noTerm, outline, first.id, shape)
	x.add(Meaning, noTerm, outline, 1, shape)
	x.add(Meaning, noTerm, outline, 2, shape&uint32(lexicon.Ops))
	setting := uint32(min(x.things, 2)) | uint32(x.traits&lexicon.OffTopic)
	x.add(Meaning, noTerm, familiarity, setting, 0)
	x.add(Meaning, noTerm, familiarity, setting, first.id+1)
	x.add(Meaning, noTerm, familiarity, setting|uint32(min(bits.Len(uint(x.strangers)), 4)+1)<<4, 0)
	return first.id
}
