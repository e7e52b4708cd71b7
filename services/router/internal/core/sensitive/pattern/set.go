package pattern

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"
)

const (
	gramLen    = 4
	filterBits = 18 // 32 KB, which stays in the first-level cache
	// maxBeginnings keeps the filter sparse. A fuller one stops on ordinary text and halves the speed.
	maxBeginnings = 6 << 10

	// Overlap is how far before the end of a pattern's last attempt its next one may begin. Without
	// such a limit, text made of a pattern's beginnings would be read once for each of them.
	Overlap = 24
)

// A gram is four folded bytes, below a bit that says whether they follow a letter or digit.
const (
	wordBit = 1
	inWord  = wordBit << (8 * gramLen)
)

// fold merges bytes that patterns seldom tell apart, to keep the number of beginnings small, and
// leaves wordBit set in letters and digits alone.
var fold = func() (table [256]byte) {
	for i := range table {
		switch c := byte(i); {
		case c|0x20-'a' < 26:
			table[i] = (c|0x20)<<1 | wordBit
		case c-'0' < 10:
			table[i] = wordBit
		case c == '\'', c == '`':
			table[i] = '"' << 1
		case c < ' ':
			table[i] = '\n' << 1
		default:
			table[i] = c << 1
		}
	}
	return table
}()

// A Set finds the places where one of its patterns may begin. It is safe for concurrent use.
type Set struct {
	Patterns []*Pattern

	filter  [1 << filterBits / 32]uint32
	ranks   [1 << filterBits / 32]uint16 // how many bits of the filter are set before each of its words
	listAt  []uint16                     // by the rank of a hash's bit, the index of its list
	lists   [][]int                      // the ids of the patterns that share a beginning; the first list is empty
	byFirst [256][]int
}

// NewSet compiles the expressions. A pattern's id is its index.
func NewSet(exprs ...string) *Set { return newSet(exprs, true) }

// newSet is told whether the text may hold escapes, whose last letter does not continue a word.
func newSet(exprs []string, escaped bool) *Set {
	s := &Set{lists: [][]int{nil}}
	lists, longer := map[uint32]int{}, map[[2]int]int{}
	for id, expr := range exprs {
		p := MustCompile(expr)
		s.Patterns = append(s.Patterns, p)
		add := func(gram uint64) {
			h := hash(gram)
			from := [2]int{lists[h], id}
			if longer[from] == 0 {
				longer[from], s.lists = len(s.lists), append(s.lists, appendNew(slices.Clip(s.lists[from[0]]), id))
			}
			lists[h] = longer[from]
		}
		var c [gramLen]closure
		c[0].begin(p.prog)
		for _, pc := range c[0].threads {
			for b := range p.prog.sets[p.prog.insts[pc].arg].all {
				s.byFirst[b] = appendNew(s.byFirst[b], id)
			}
		}
		beginnings(c[:], 0, func(gram uint64) {
			if add(gram); escaped || !p.wordStart {
				add(inWord | gram)
			}
		})
		if len(lists) > maxBeginnings {
			panic(fmt.Sprintf("pattern %d: too many beginnings; open it with something rarer", id))
		}
	}
	for h := range lists {
		s.filter[h>>5] |= 1 << (h & 31)
	}
	for i, word := range s.filter {
		s.ranks[i] = uint16(len(s.listAt))
		for ; word != 0; word &= word - 1 {
			s.listAt = append(s.listAt, uint16(lists[uint32(i<<5+bits.TrailingZeros32(word))]))
		}
	}
	return s
}

// beginnings yields each gram that continues head, which has led to c[0]. The rest of c is scratch.
func beginnings(c []closure, head uint64, yield func(gram uint64)) {
	prog := c[0].prog
	if c[0].flags&(accepts|acceptsAtBoundary) != 0 {
		panic("pattern: a match could be shorter than four bytes")
	}
	var next byteSet
	for _, pc := range c[0].threads {
		next.merge(&prog.folded[prog.insts[pc].arg])
	}
	for b := range next.all {
		if len(c) == 1 {
			yield(head<<8 | uint64(b))
			continue
		}
		c[1].advance(prog, prog.folded, c[0].threads, b)
		beginnings(c[1:], head<<8|uint64(b), yield)
	}
}

func appendNew[T comparable](list []T, v T) []T {
	if slices.Contains(list, v) {
		return list
	}
	return append(list, v)
}

// hash takes the gram at the low end of a window; the multiplier shifts the rest out.
func hash(window uint64) uint32 { return uint32(window * (0x13C6EF373 << 31) >> (64 - filterBits)) }

// listOf returns the list of a hash that has passed the filter. Grams that share a hash share a list.
func (s *Set) listOf(h uint32) int {
	i := h >> 5 % uint32(len(s.filter))
	return int(s.listAt[int(s.ranks[i])+bits.OnesCount32(s.filter[i]&(1<<(h&31)-1))])
}

// windowAt returns what comes before the last byte of the gram at text[at].
func windowAt(text []byte, at int) uint64 {
	t := text[at : at+gramLen-1]
	window := uint64(fold[t[0]])<<16 | uint64(fold[t[1]])<<8 | uint64(fold[t[2]])
	if at > 0 {
		window |= uint64(fold[text[at-1]]) << 24
	}
	return window
}

// Next returns the first offset, at or after from, where a match may begin, and the ids of the
// patterns to try there. It returns no ids when there is no such place.
func (s *Set) Next(text []byte, from int) (at int, ids []int) {
	if len(text)-from < gramLen {
		return from, nil
	}
	end, window := s.sift(text, from+gramLen-1, windowAt(text, from))
	if at = end - (gramLen - 1); end == len(text) {
		return at, nil
	}
	return at, s.lists[s.listOf(hash(window))]
}

// sift moves the window on until it passes the filter. It is a function of its own to keep the loop in registers.
//
//go:noinline
func (s *Set) sift(text []byte, i int, window uint64) (int, uint64) {
	passes := func(c byte) bool {
		window = window<<8 | uint64(fold[c])
		h := hash(window)
		return s.filter[h>>5]&(1<<(h&31)) != 0
	}
	for ; i < len(text)-3; i += 4 {
		switch t := (*[4]byte)(text[i : i+4 : i+4]); {
		case passes(t[0]):
			return i, window
		case passes(t[1]):
			return i + 1, window
		case passes(t[2]):
			return i + 2, window
		case passes(t[3]):
			return i + 3, window
		}
	}
	for i < len(text) && !passes(text[i]) {
		i++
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
