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

	filter  [1 << filterBits / 32]uint32
	slots   []uint64 // a hash table of grams, each above the index of its list
	shift   uint8    // turns a gram's hash into its first slot
	lists   [][]int  // the ids of the patterns that share a beginning; the first list is empty
	byFirst [256][]int
}

const listBits = 16

// NewSet compiles the expressions. A pattern's id is its index.
func NewSet(exprs ...string) *Set { return newSet(exprs, true) }

// newSet is told whether the text may hold escapes, whose last letter does not continue a word.
func newSet(exprs []string, escaped bool) *Set {
	s := &Set{lists: [][]int{nil}}
	lists, longer := map[uint64]int{}, map[[2]int]int{}
	for id, expr := range exprs {
		p := MustCompile(expr)
		s.Patterns = append(s.Patterns, p)
		add := func(gram uint64) {
			from := [2]int{lists[gram], id}
			if longer[from] == 0 {
				longer[from], s.lists = len(s.lists), append(s.lists, append(slices.Clip(s.lists[from[0]]), id))
			}
			lists[gram] = longer[from]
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
	slotBits := bits.Len(uint(len(lists))) + 1
	s.slots, s.shift = make([]uint64, 1<<slotBits), uint8(filterBits-slotBits)
	for gram, list := range lists {
		h := hash(gram)
		s.filter[h>>5] |= 1 << (h & 31)
		*s.slot(gram) = gram<<listBits | uint64(list)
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

func hash(gram uint64) uint64 { return gram * 0x9E3779B97F4A7C15 >> (64 - filterBits) }

// slot returns the slot that holds gram, or the empty one that would.
func (s *Set) slot(gram uint64) *uint64 {
	for i := hash(gram) >> (s.shift & 63); ; i++ {
		if slot := &s.slots[i&uint64(len(s.slots)-1)]; *slot>>listBits == gram || *slot == 0 {
			return slot
		}
	}
}

func (s *Set) listOf(gram uint64) int { return int(*s.slot(gram) & (1<<listBits - 1)) }

func gramAt(text []byte, at int) uint64 {
	t := text[at : at+gramLen]
	gram := uint64(fold[t[0]])<<24 | uint64(fold[t[1]])<<16 | uint64(fold[t[2]])<<8 | uint64(fold[t[3]])
	if at > 0 {
		gram |= uint64(fold[text[at-1]]&wordBit) << 32
	}
	return gram
}

// Next returns the first offset, at or after from, where a match may begin, and the ids of the
// patterns to try there. It returns no ids when there is no such place.
func (s *Set) Next(text []byte, from int) (at int, ids []int) {
	if len(text)-from < gramLen {
		return from, nil
	}
	window := gramAt(text, from) >> 8
	for i := from + gramLen - 1; ; i++ {
		if i, window = s.pass(text, i, window); i == len(text) {
			return len(text) - (gramLen - 1), nil
		}
		if list := s.listOf(window & gramMask); list != 0 {
			return i - (gramLen - 1), s.lists[list]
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
		if h := hash(window & gramMask); filter[h>>5]&(1<<(h&31)) != 0 {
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
