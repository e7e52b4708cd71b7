// Package index finds passages in memory, by their words and by their vectors.
//
// It keeps no text, only terms, so its size is linear in the passages. Any number of
// goroutines may search while one at a time makes changes.
package index

import (
	"cmp"
	"slices"
	"sync"

	"github.com/signalbox-router/signalbox/services/scorer/internal/terms"
)

// A Document is what the index is told of one.
type Document struct {
	ID, Title string
	// Owner is the only key that can find the document, unless it is a playbook.
	Owner    string
	Playbook bool
	// Passages have consecutive ids, from FirstPassage.
	FirstPassage int64
	Passages     []Passage
}

// A Passage is a piece of a document.
type Passage struct{ Heading, Text string }

type document struct {
	id, owner    string
	playbook     bool
	firstPassage int64
	// first is the slot of the first passage, and count their number.
	first, count int
	title        []terms.Term
}

type passage struct {
	// doc is nil once the document has been removed.
	doc *document
	id  int64
	// terms holds, in order, the ids of those in the text, the heading and the title.
	terms []uint32
	// heading holds the terms of the innermost heading, on a playbook section's first passage.
	heading []terms.Term
	vector  *vector
}

func (p *passage) visibleTo(key string) bool {
	return p.doc != nil && (p.doc.playbook || p.doc.owner == key)
}

// A posting is a passage's slot, above the strength of a term in that passage.
type posting uint32

const (
	strengthBits = 6
	maxStrength  = 1<<strengthBits - 1
)

func (p posting) slot() uint32      { return uint32(p >> strengthBits) }
func (p posting) strength() float32 { return float32(p & maxStrength) }

// A list is the passages that have a term. Removed ones stay until a compaction.
type list struct {
	postings []posting
	live     int32
}

// An Index is a set of documents. The zero value is not ready; call [New].
type Index struct {
	mu        sync.RWMutex
	documents map[string]*document
	passages  []passage
	live      int
	words     map[uint32]list
	// subjects lists playbooks' passages by the terms of their titles and headings.
	subjects map[uint32][]posting

	tallies sync.Pool
}

// New returns an empty index.
func New() *Index {
	return &Index{documents: make(map[string]*document), words: make(map[uint32]list), subjects: make(map[uint32][]posting)}
}

// Put adds a document, in place of any with its id.
func (x *Index) Put(d Document) {
	doc := &document{id: d.ID, owner: d.Owner, playbook: d.Playbook, firstPassage: d.FirstPassage, count: len(d.Passages)}
	passages, strengths := analyse(d, doc) // the slow part, which holds up no search

	x.mu.Lock()
	x.remove(d.ID)
	x.documents[d.ID], doc.first = doc, len(x.passages)
	for i, p := range passages {
		at := posting(len(x.passages)) << strengthBits
		x.passages = append(x.passages, p)
		for j, term := range p.terms {
			l := x.words[term]
			x.words[term] = list{append(l.postings, at|posting(strengths[i][j])), l.live + 1}
		}
		subject := p.heading
		if i == 0 && d.Playbook {
			subject = slices.Concat(doc.title, subject)
		}
		for _, term := range subject {
			x.subjects[term.ID] = append(x.subjects[term.ID], at|maxStrength)
		}
	}
	x.live += len(passages)
	x.mu.Unlock()
	x.compact()
}

// Remove takes a document out, if it is there.
func (x *Index) Remove(id string) {
	x.mu.Lock()
	x.remove(id)
	x.mu.Unlock()
	x.compact()
}

func (x *Index) remove(id string) {
	doc := x.documents[id]
	if doc == nil {
		return
	}
	for slot := doc.first; slot < doc.first+doc.count; slot++ {
		for _, term := range x.passages[slot].terms {
			l := x.words[term]
			l.live--
			x.words[term] = l
		}
		x.passages[slot] = passage{}
	}
	x.live -= doc.count
	delete(x.documents, id)
}

// compact drops the removed passages once they are a quarter of all. Being the only
// writer, it can build the new lists while searches go on in the old.
func (x *Index) compact() {
	if 4*x.live >= 3*len(x.passages) {
		return
	}
	moved := make([]posting, len(x.passages))
	passages := make([]passage, 0, x.live)
	for slot, p := range x.passages {
		if p.doc != nil {
			moved[slot] = posting(len(passages)) << strengthBits
			passages = append(passages, p)
		}
	}
	renumber := func(old []posting) (kept []posting) {
		for _, p := range old {
			if x.passages[p.slot()].doc != nil {
				kept = append(kept, moved[p.slot()]|p&maxStrength)
			}
		}
		return kept
	}
	words, subjects := make(map[uint32]list), make(map[uint32][]posting)
	for term, l := range x.words {
		if l.live > 0 {
			words[term] = list{renumber(l.postings), l.live}
		}
	}
	for term, postings := range x.subjects {
		if kept := renumber(postings); kept != nil {
			subjects[term] = kept
		}
	}

	x.mu.Lock()
	defer x.mu.Unlock()
	x.passages, x.words, x.subjects = passages, words, subjects
	for _, doc := range x.documents {
		doc.first = int(moved[doc.first].slot())
	}
}

// distinct sorts terms by id and drops the repeats.
func distinct(found []terms.Term) []terms.Term {
	slices.SortFunc(found, func(a, b terms.Term) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(found, func(a, b terms.Term) bool { return a.ID == b.ID })
}
