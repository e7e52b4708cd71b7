package model

import (
	"math"
	"math/bits"

	"github.com/signalbox-router/signalbox/services/intent/internal/clause"
	"github.com/signalbox-router/signalbox/services/intent/internal/lexicon"
	"github.com/signalbox-router/signalbox/services/intent/internal/token"
)

// A Group is a set of features that is scaled by its own size, so that a long
// paste or many plain words cannot drown a few telling ones.
type Group uint8

// The groups.
const (
	Wording Group = iota // n-grams of what is asked
	Meaning              // its concepts, alone and combined
	Context              // all that is not asked
	Groups
)

// A Feature is one thing seen in a text.
type Feature struct {
	Key uint32
	// Term is the index of the term that it speaks for.
	Term  uint16
	Group Group
}

// A template is a way to make features. Each is a namespace of the hash.
type template uint32

const (
	unigram template = iota + 1
	inflected
	prefix
	bigram
	namePart
	phrase
	beside
	conceptAlone
	conceptInName
	conceptOrder
	conceptPair
	opening
	lead
	leadOrder
	leadWithConcept
	leadWordWithConcept
	outline
	leadInMood
	leadObject
	familiarity
	contextWord
	contextConcept
	contextWithLead
)

// maxPaired bounds the concepts that are combined in pairs.
const maxPaired = 10

// An Extractor turns clauses into features. It can be used again.
type Extractor struct {
	Features []Feature
	// Scales holds what each group's features count for.
	Scales [Groups]float32

	lexicon *lexicon.Lexicon
	reading *clause.Reading
	counts  [Groups]int
	// seen marks each concept in each role; concepts lists those that are asked.
	seen     [clause.Roles][lexicon.MaxConcepts]bool
	concepts []sighting
	// leads holds the first verb of each clause that is asked.
	leads  []sighting
	traits lexicon.Traits
	// things counts the terms that name something operated, and strangers those not in the lexicon.
	things, strangers int
}

type sighting struct {
	id, words uint32
	term      int
}

// NewExtractor returns an extractor for readings made with a lexicon.
func NewExtractor(l *lexicon.Lexicon) *Extractor { return &Extractor{lexicon: l} }

func key(t template, a, b uint32) uint32 {
	h := (uint64(a)<<32 | uint64(b)) * 0x9E3779B97F4A7C15
	h = (h ^ h>>32 ^ uint64(t)<<48) * 0xD6E8FEB86659FD93
	return uint32(h>>32) | 1 // zero marks a free slot
}

func (x *Extractor) add(g Group, term int, t template, a, b uint32) {
	x.Features = append(x.Features, Feature{key(t, a, b), uint16(term), g})
	x.counts[g]++
}

// Extract finds the features of some of a reading's clauses and pastes.
func (x *Extractor) Extract(r *clause.Reading, clauses []clause.Clause, pastes []*lexicon.Concept) {
	*x = Extractor{Features: x.Features[:0], lexicon: x.lexicon, reading: r, concepts: x.concepts[:0], leads: x.leads[:0]}
	for _, c := range clauses {
		if c.Role == clause.Asked {
			x.addWording(c)
			x.addMeaning(c)
		}
	}
	for _, c := range clauses {
		// "Why?" is about operations when what came before it is.
		if c.Role != clause.Asked && c.Role != clause.Template && c.Traits&lexicon.Ops != 0 {
			x.things++
			x.traits |= lexicon.Ops
		}
	}
	main := x.addCombinations()
	for _, c := range clauses {
		if c.Role != clause.Asked {
			x.addContext(c, main)
		}
	}
	for _, p := range pastes {
		x.add(Meaning, noTerm, conceptAlone, p.ID, 0)
		x.add(Meaning, noTerm, contextWithLead, p.ID, main)
	}
	for g, n := range x.counts {
		x.Scales[g] = groupScale[g] / float32(math.Sqrt(float64(n+groupFloor[g])))
	}
}

// noTerm is the Term of a feature that speaks for the whole text.
const noTerm = math.MaxUint16

var (
	groupScale = [Groups]float32{1, 0.8, 0.5}
	groupFloor = [Groups]int{8, 12, 8}
)

// spelling stands for a token in n-grams. One name or number is as good as another.
func spelling(t *token.Token, term *clause.Term) uint32 {
	if t.Kind > token.Symbol && !term.Listed {
		return uint32(t.Kind)
	}
	return t.Stem
}

func (x *Extractor) addWording(c clause.Clause) {
	var last uint32
	for i := c.From; i < c.To; i++ {
		term := &x.reading.Terms[i]
		for j := term.From; j < term.To; j++ {
			t := &x.reading.Tokens[j]
			if t.Kind == token.Part {
				x.add(Wording, i, namePart, t.Stem, 0)
				continue
			}
			id := spelling(t, term)
			x.add(Wording, i, unigram, id, 0)
			x.add(Wording, i, bigram, last, id)
			if t.Kind == token.Word && t.Form != token.Plain {
				x.add(Wording, i, inflected, t.Word, 0)
			}
			if t.Kind == token.Word && t.Prefix != 0 && !term.Listed {
				x.add(Wording, i, prefix, t.Prefix, 0)
			}
			last = id
		}
	}
	x.add(Wording, c.To-1, bigram, last, 0)
}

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

func (x *Extractor) words(term *clause.Term) (id uint32) {
	for j := term.From; j < term.To; j++ {
		if t := &x.reading.Tokens[j]; t.Kind != token.Part {
			id = id*0x01000193 + spelling(t, term)
		}
	}
	return id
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

func (x *Extractor) addContext(c clause.Clause, main uint32) {
	for i := c.From; i < c.To; i++ {
		term := &x.reading.Terms[i]
		x.add(Context, noTerm, contextWord, x.words(term), uint32(c.Role))
		if term.Concept != nil && !x.seen[c.Role][term.Concept.Index] {
			x.seen[c.Role][term.Concept.Index] = true
			x.add(Context, noTerm, contextConcept, term.Concept.ID, uint32(c.Role))
			x.add(Context, noTerm, contextWithLead, term.Concept.ID+uint32(c.Role), main)
		}
	}
}
