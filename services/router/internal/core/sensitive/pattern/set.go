package pattern

import (
	"fmt"
	"iter"
	"slices"
	"sync/atomic"
)

const (
	gramLen    = 4
	filterBits = 18 // 32 KB, which stays in the first-level cache
	bucketBits = 12
	// maxBeginnings keeps the filter sparse. A fuller one stops on ordinary text and halves the speed.
	maxBeginnings = 6 << 10

	// Overlap is how far before the end of a pattern's last attempt its next one may begin. Without
	// such a limit, text made of a pattern's beginnings would be read once for each of them.
	Overlap = 24
)

// A gram is four folded bytes, below a bit that says whether they follow a letter or digit.
const (
	wordBit  = 0x80
	inWord   = wordBit << (8 * gramLen)
	gramMask = inWord | 1<<(8*gramLen) - 1
)

// fold merges bytes that patterns seldom tell apart, to keep the number of beginnings small, and
// leaves wordBit set in letters and digits alone.
var fold = func() (table [256]byte) {
	for i := range table {
		switch c := byte(i); {
		case c|0x20-'a' < 26:
			table[i] = wordBit | c | 0x20
		case c-'0' < 10:
			table[i] = wordBit
		case c == '\'', c == '`':
			table[i] = '"'
		case c < ' ':
			table[i] = '\n'
		default:
			table[i] = c &^ wordBit
		}
	}
	return table
}()

// A Set finds the places where one of its patterns may begin. It is safe for concurrent use.
type Set struct {
	Patterns []*Pattern

	escaped bool // the text may hold escapes, whose last letter does not continue a word
	filter  [1 << filterBits / 64]uint64
	buckets [1 << bucketBits][]*beginning
	byFirst [256][]int

	beginnings int
}

type beginning struct {
	gram uint64
	ids  []int
	gate atomic.Uint32 // a Gate's first state here
}

// NewSet compiles the expressions. A pattern's id is its index.
func NewSet(exprs ...string) *Set { return newSet(exprs, true) }

func newSet(exprs []string, escaped bool) *Set {
	s := &Set{escaped: escaped}
	for id, expr := range exprs {
		p := MustCompile(expr)
		s.Patterns = append(s.Patterns, p)
		c := newClosure(p.prog)
		c.add(uint32(p.prog.Start))
		s.index(id, c, 0, 0)
	}
	return s
}

// index records every folded beginning of a pattern that continues gram, which has led to c.
func (s *Set) index(id int, c *closure, gram uint64, depth int) {
	if c.flags&(accepts|acceptsAtBoundary) != 0 {
		panic(fmt.Sprintf("pattern %d: a match could be shorter than four bytes", id))
	}
	outs := map[byte][]uint32{}
	for _, pc := range c.threads {
		inst := &c.prog.Inst[pc]
		for b := range consumed(inst).all {
			outs[fold[b]] = appendNew(outs[fold[b]], inst.Out)
			if depth == 0 {
				s.byFirst[b] = appendNew(s.byFirst[b], id)
			}
		}
	}
	for b, pcs := range outs {
		if depth == gramLen-1 {
			s.insert(gram<<8|uint64(b), id)
			if s.escaped || !s.Patterns[id].wordStart {
				s.insert(inWord|gram<<8|uint64(b), id)
			}
			continue
		}
		c.reset()
		for _, pc := range pcs {
			c.add(pc)
		}
		s.index(id, c, gram<<8|uint64(b), depth+1)
	}
}

func appendNew[T comparable](list []T, v T) []T {
	if slices.Contains(list, v) {
		return list
	}
	return append(list, v)
}

func hash(gram uint64) uint64 { return gram * 0x9E3779B97F4A7C15 >> (64 - filterBits) }

func (s *Set) insert(gram uint64, id int) {
	h := hash(gram)
	s.filter[h>>6] |= 1 << (h & 63)
	bucket := &s.buckets[h>>(filterBits-bucketBits)]
	for _, b := range *bucket {
		if b.gram == gram {
			b.ids = append(b.ids, id)
			return
		}
	}
	if s.beginnings++; s.beginnings > maxBeginnings {
		panic(fmt.Sprintf("pattern %d: too many beginnings; open it with something rarer", id))
	}
	*bucket = append(*bucket, &beginning{gram: gram, ids: []int{id}})
}

// Next returns the first offset, at or after from, where a match may begin, and the ids of the
// patterns to try there. It returns no ids when there is no such place.
func (s *Set) Next(text []byte, from int) (at int, ids []int) {
	at, b := s.find(text, from)
	if b == nil {
		return at, nil
	}
	return at, b.ids
}

func (s *Set) find(text []byte, from int) (int, *beginning) {
	if len(text)-from < gramLen {
		return from, nil
	}
	window := uint64(fold[text[from]])<<16 | uint64(fold[text[from+1]])<<8 | uint64(fold[text[from+2]])
	if from > 0 {
		window |= uint64(fold[text[from-1]]) << 24
	}
	for i := from + gramLen - 1; ; i++ {
		if i, window = s.pass(text, i, window); i == len(text) {
			return len(text) - (gramLen - 1), nil
		}
		gram := window & gramMask
		for _, b := range s.buckets[hash(gram)>>(filterBits-bucketBits)] {
			if b.gram == gram {
				return i - (gramLen - 1), b
			}
		}
	}
}

// pass moves the window on until it passes the filter. It is a function of its own to keep the loop in registers.
//
//go:noinline
func (s *Set) pass(text []byte, i int, window uint64) (int, uint64) {
	filter := &s.filter
	for ; uint(i) < uint(len(text)); i++ {
		window = window<<8 | uint64(fold[text[i]])
		if h := hash(window & gramMask); filter[h>>6]&(1<<(h&63)) != 0 {
			break
		}
	}
	return i, window
}

// Matches yields the id and the match of each pattern wherever it matches in text, in order.
func (s *Set) Matches(text []byte) iter.Seq2[int, Match] {
	return func(yield func(int, Match) bool) { s.each(text, yield) }
}

func (s *Set) each(text []byte, yield func(int, Match) bool) {
	var few [32]int
	reach := few[:]
	if len(s.Patterns) > len(few) {
		reach = make([]int, len(s.Patterns))
	}
	for at, ids := s.Next(text, 0); ids != nil; at, ids = s.Next(text, at+1) {
		for _, id := range ids {
			p := s.Patterns[id]
			if at < reach[id]-Overlap || !p.CanStart(text, at) {
				continue
			}
			var run Run
			p.Resume(&run, text[at:], true)
			reach[id] = at + run.Read
			if m, ok := run.Match(at); ok && !yield(id, m) {
				return
			}
		}
	}
}
