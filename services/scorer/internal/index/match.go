package index

import (
	"cmp"
	"math"
	"slices"

	"github.com/signalbox-router/signalbox/services/scorer/internal/terms"
)

// These bound the work of a match, whatever the size of the index or of the text.
const (
	// maxMatchText is how many bytes are read at each end of a text.
	maxMatchText = 256
	maxPostings  = 2048
	// examined is how many passages are judged from each kind of list.
	examined = 4
)

// An askedTerm is a term of a request, weighed by its rarity.
type askedTerm struct {
	id uint32
	// prior is the weight before rarity.
	prior, weight float32
	postings      []posting
}

// Match returns the id of a playbook that is about the same thing as a request, or
// nothing. It is much stricter than a search, for which some passage is always the best.
func (x *Index) Match(text string) (documentID string) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if x.live == 0 {
		return ""
	}
	var room [maxMatchText * 3 / 2]terms.Term
	found := room[:0]
	if len(text) > 2*maxMatchText {
		found, text = terms.Append(found, text[:maxMatchText]), text[len(text)-maxMatchText:]
	}
	var askedRoom [96]askedTerm
	asked := askedRoom[:0]
	for _, t := range telling(found, text) {
		l := x.words[t.ID]
		asked = append(asked, askedTerm{t.ID, t.Weight, t.Weight * x.rarity(l), l.postings})
	}

	var best float32
	for _, bySubject := range []bool{true, false} {
		var places [examined]candidate
		for _, c := range x.candidates(places[:0], asked, bySubject) {
			if p := &x.passages[c.slot]; p.doc.playbook {
				if closeness := x.closeness(asked, p); closeness >= 1 && closeness > best {
					best, documentID = closeness, p.doc.id
				}
			}
		}
	}
	return documentID
}

// rarity is an inverse frequency that stays gentle in a small index, where a word
// that is in every passage may still be the subject.
func (x *Index) rarity(l list) float32 {
	return float32(math.Log(3 + float64(x.live+20)/float64(l.live+2)))
}

// candidates finds the passages that have the most of a request's rarest terms.
func (x *Index) candidates(top podium, asked []askedTerm, bySubject bool) podium {
	var room [96]askedTerm
	lists := room[:0]
	for _, a := range asked {
		if bySubject && len(a.postings) > 0 {
			a.postings = x.subjects[a.id]
		}
		if len(a.postings) > 0 {
			lists = append(lists, a)
		}
	}
	slices.SortFunc(lists, func(a, b askedTerm) int { return cmp.Compare(len(a.postings), len(b.postings)) })
	t := x.tally()
	defer x.release(t)
	budget := maxPostings
	for _, l := range lists {
		latest := l.postings[max(0, len(l.postings)-budget):]
		t.add(latest, l.weight)
		budget -= len(latest)
	}
	return x.best(top, t, "")
}

// closeness is 1 or more when a passage's playbook is about what was asked. Either the
// request has nearly all of the playbook's subject, or the passage has nearly all of
// the request, or each has much of the other.
func (x *Index) closeness(asked []askedTerm, p *passage) float32 {
	var all, shared float32
	specific, named := 0, false
	rest := p.terms // both are in order
	for _, a := range asked {
		all += a.weight
		for len(rest) > 0 && rest[0] < a.id {
			rest = rest[1:]
		}
		if len(rest) > 0 && rest[0] == a.id {
			shared += a.weight
			if named = named || a.prior == terms.Distinct; a.prior > terms.Broad {
				specific++
			}
		}
	}
	if specific == 0 {
		return 0
	}
	ofRequest, ofTitle := shared/all, x.covered(p.doc.title, asked)
	ofSubject := max(ofTitle, x.covered(p.heading, asked))
	bySubject, byRequest := (ofSubject+0.6*ofRequest)/0.95, (ofRequest+0.5*ofSubject)/0.8
	switch {
	case specific == 1: // that word must be the title's, and nearly all of the request
		return min(ofTitle/0.5, ofRequest/0.75)
	case specific < 4 && named: // a short request must be in the passage whole
		return max(bySubject, min(ofRequest/0.95, ofSubject/0.3))
	case specific < 4:
		return bySubject
	}
	return max(bySubject, byRequest)
}

// covered returns the share of a subject that a request has. One word alone, such as
// the heading "Rollback", is half of a subject at most.
func (x *Index) covered(subject []terms.Term, asked []askedTerm) float32 {
	var all, shared float32
	for _, t := range subject {
		for len(asked) > 0 && asked[0].id < t.ID {
			asked = asked[1:]
		}
		if len(asked) > 0 && asked[0].id == t.ID {
			shared += asked[0].weight
			all += asked[0].weight
		} else {
			all += t.Weight * x.rarity(x.words[t.ID])
		}
	}
	if shared == 0 {
		return 0
	}
	return shared / all * min(1, float32(len(subject))/2)
}
