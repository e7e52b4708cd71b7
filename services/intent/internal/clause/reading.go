// Package clause finds what a text asks for among everything else that it says.
//
// It splits a turn into clauses and gives each a [Role]: asked for, negated,
// finished or postponed, background, a tool's instructions, or pasted. Only both
// ends of long prose are read word by word, and only a sample of a paste.
package clause

import (
	"github.com/signalbox-router/signalbox/services/intent/internal/lexicon"
	"github.com/signalbox-router/signalbox/services/intent/internal/token"
)

// A Role is the part that a clause plays in a request.
type Role uint8

// The roles, from the most telling to the least.
const (
	Asked      Role = iota
	Background      // "because it is slow", "after the upgrade"
	Settled         // "I already restarted it", "we will deploy tomorrow"
	Template        // "You are an assistant that..."
	Negated         // "don't restart it"
	Pasted
	Roles
)

// A Term is a phrase of the lexicon, or one token that is in none.
type Term struct {
	// Concept is nil for a word that the lexicon does not know.
	Concept *lexicon.Concept
	// From and To index the tokens, the parts of a name included.
	From, To int32
	// Traits are the concept's.
	Traits lexicon.Traits
	// Form is that of the first word.
	Form token.Form
	// Listed means that the words are in the lexicon, and not only their kind.
	Listed bool
}

// Is reports whether the term has any of the traits.
func (t *Term) Is(traits lexicon.Traits) bool { return t.Traits&traits != 0 }

// IsTelling reports whether the term is in the lexicon, and for more than its grammar.
func (t *Term) IsTelling() bool {
	return t.Listed && t.Is(lexicon.Verb|lexicon.Ops|lexicon.Topic|lexicon.OffTopic)
}

// A Clause is a run of terms with one role.
type Clause struct {
	// From and To index the terms.
	From, To int
	Role     Role
	// Traits are those of all its terms, and of the polite words dropped from it.
	Traits lexicon.Traits
}

// A Reading is one turn taken apart. It can be used again, and then allocates nothing.
type Reading struct {
	Text    string
	Tokens  []token.Token
	Terms   []Term
	Clauses []Clause
	// Pastes holds a concept for each kind of pasted material.
	Pastes []*lexicon.Concept
	// Prose holds the lines that are no paste, and Unread those that were not read in full.
	Prose, Unread []Span

	lexicon *lexicon.Lexicon
	// labelled means that a template has introduced the request.
	labelled bool
}

// NewReading returns an empty reading that uses a lexicon.
func NewReading(l *lexicon.Lexicon) *Reading { return &Reading{lexicon: l} }

// Read replaces the reading with that of a text, of at most [MaxText] bytes.
func (r *Reading) Read(text string) {
	r.Text, r.Pastes, r.Unread, r.Prose = text, r.Pastes[:0], r.Unread[:0], r.Prose[:0]
	r.clear()
	r.readProse(r.sortLines())
	if len(r.Pastes) > 0 && !r.Has(Asked, 0) {
		// With no request beside it, the paste is the request.
		r.clear()
		r.Prose = append(r.Prose[:0], Span{0, len(text)})
		r.readEnds(len(text), pasteWindow, func(Span) {})
	}
	r.settleRoles()
}

func (r *Reading) clear() {
	r.Tokens, r.Terms, r.Clauses, r.labelled = r.Tokens[:0], r.Terms[:0], r.Clauses[:0], false
}

func (r *Reading) appendTerms(from, to int) {
	i := len(r.Tokens)
	r.Tokens = token.Append(r.Tokens, r.Text, from, to)
	for i < len(r.Tokens) {
		concept, n := r.lexicon.Match(r.Tokens[i:])
		end := i + max(n, 1)
		for end < len(r.Tokens) && r.Tokens[end].Kind == token.Part {
			end++
		}
		term := Term{Concept: concept, From: int32(i), To: int32(end), Form: r.Tokens[i].Form, Listed: n > 0}
		if concept != nil {
			term.Traits = concept.Traits
		}
		// In "the weather service", an everyday word is only a name.
		if last := len(r.Terms) - 1; last >= 0 && r.Terms[last].Is(lexicon.OffTopic) && term.Is(lexicon.Operated) {
			r.Terms[last] = Term{From: r.Terms[last].From, To: r.Terms[last].To}
		}
		r.Terms = append(r.Terms, term)
		i = end
	}
}

// Has reports whether a clause has the role, and any of the traits if some are given.
func (r *Reading) Has(role Role, traits lexicon.Traits) bool {
	for _, c := range r.Clauses {
		if c.Role == role && (traits == 0 || c.Traits&traits != 0) {
			return true
		}
	}
	return false
}

// Words returns the text of a term.
func (r *Reading) Words(t *Term) string { return r.Text[r.Tokens[t.From].Start:r.Tokens[t.To-1].End] }

// RoleOf returns the role of the clause that a token is in. Words between clauses
// count as asked.
func (r *Reading) RoleOf(token int) Role {
	for _, c := range r.Clauses {
		if c.From < c.To && int(r.Terms[c.From].From) <= token && token < int(r.Terms[c.To-1].To) {
			return c.Role
		}
	}
	return Asked
}
