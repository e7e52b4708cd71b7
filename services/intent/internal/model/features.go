package model

import (
	"math"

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
	return uint32(h>>32) | 1 // zero marks a free cell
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

func (x *Extractor) words(term *clause.Term) (id uint32) {
	for j := term.From; j < term.To; j++ {
		if t := &x.reading.Tokens[j]; t.Kind != token.Part {
			id = id*0x01000193 + spelling(t, term)
		}
	}
	return id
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
