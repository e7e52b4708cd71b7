package pattern

import (
	"math"
	"math/bits"
	"regexp/syntax"
	"strings"
)

// A program is a syntax.Prog on bytes, in a sixth of the memory.
type program struct {
	insts   []inst
	sets    []byteSet
	folded  []byteSet // the same, as grams see them
	start   uint16
	grouped bool
}

type inst struct {
	op       syntax.InstOp
	out, arg uint16 // in an instruction that consumes a byte, arg is an index of sets
}

func compile(expr string) *program {
	var wide strings.Builder
	for _, c := range []byte(expr) {
		wide.WriteRune(asRune(c))
	}
	tree, err := syntax.Parse(wide.String(), syntax.Perl)
	var prog *syntax.Prog
	if err == nil {
		prog, err = syntax.Compile(tree.Simplify())
	}
	if err != nil {
		panic("pattern: " + err.Error())
	}
	if len(prog.Inst) > math.MaxUint16 {
		panic("pattern: too long")
	}
	p := &program{insts: make([]inst, len(prog.Inst)), start: uint16(prog.Start), grouped: prog.NumCap > 2}
	known := map[byteSet]uint16{}
	for pc := range prog.Inst {
		from := &prog.Inst[pc]
		p.insts[pc] = inst{from.Op, uint16(from.Out), uint16(from.Arg)}
		if len(from.Rune) == 0 {
			continue
		}
		set := consumed(from)
		if _, ok := known[set]; !ok {
			known[set], p.sets = uint16(len(p.sets)), append(p.sets, set)
			var folded byteSet
			for c := range set.all {
				folded.add(fold[c])
			}
			p.folded = append(p.folded, folded)
		}
		p.insts[pc].arg = known[set]
	}
	return p
}

// private is where bytes above ASCII have their runes: an area that has no letter case.
const private = 0xE000

func asRune(c byte) rune {
	if c < 0x80 {
		return rune(c)
	}
	return private + rune(c)
}

// A byteSet holds the bytes that an instruction consumes.
type byteSet [4]uint64

func (s *byteSet) add(c byte)      { s[c>>6] |= 1 << (c & 63) }
func (s *byteSet) has(c byte) bool { return s[c>>6]>>(c&63)&1 != 0 }

func (s *byteSet) merge(other *byteSet) {
	for i, word := range other {
		s[i] |= word
	}
}

func (s *byteSet) all(yield func(byte) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(byte(i<<6 + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

func consumed(from *syntax.Inst) (set byteSet) {
	if len(from.Rune) == 1 {
		c := byte(from.Rune[0])
		set.add(c)
		if from.MatchRune(asRune(c ^ 0x20)) {
			set.add(c ^ 0x20)
		}
		return set
	}
	for i := 0; i < len(from.Rune); i += 2 {
		for _, area := range [...][2]rune{{0, 0x7f}, {private + 0x80, private + 0xff}} {
			for r := max(from.Rune[i], area[0]); r <= min(from.Rune[i+1], area[1]); r++ {
				set.add(byte(r))
			}
		}
	}
	return set
}

// A closure gathers the instructions that can consume the next byte.
type closure struct {
	prog    *program
	seen    []uint64 // a bit for each instruction
	threads []uint16
	flags   uint32
}

// reset empties c, for use with prog.
func (c *closure) reset(prog *program) {
	c.seen = append(c.seen[:0], make([]uint64, len(prog.insts)/64+1)...)
	c.prog, c.threads, c.flags = prog, c.threads[:0], 0
}

// begin makes c the instructions with which prog starts.
func (c *closure) begin(prog *program) {
	c.reset(prog)
	c.add(prog.start)
}

// advance makes c what follows from threads on reading b, going by prog's exact or folded sets.
func (c *closure) advance(prog *program, sets []byteSet, threads []uint16, b byte) {
	c.reset(prog)
	for _, pc := range threads {
		if in := prog.insts[pc]; sets[in.arg].has(b) {
			c.add(in.out)
		}
	}
}

func (c *closure) add(pc uint16) {
	if c.seen[pc/64]>>(pc%64)&1 != 0 {
		return
	}
	c.seen[pc/64] |= 1 << (pc % 64)
	switch in := c.prog.insts[pc]; in.op {
	case syntax.InstAlt, syntax.InstAltMatch:
		c.add(in.out)
		c.add(in.arg)
	case syntax.InstCapture:
		c.flags |= opens << (in.arg & 1)
		c.add(in.out)
	case syntax.InstNop:
		c.add(in.out)
	case syntax.InstEmptyWidth:
		c.flags |= acceptsAtBoundary
	case syntax.InstMatch:
		c.flags |= accepts
	case syntax.InstFail:
	default:
		c.threads = append(c.threads, pc)
	}
}

// columns number the bytes so that those which no set tells apart share a number.
type columns struct {
	of      [256]uint8
	samples []byte // one byte of each column
}

func (k *columns) split(set *byteSet) {
	var parts [256][2]uint16 // the new number, from 1, of each column's part outside and inside the set
	k.samples = k.samples[:0]
	for c := range 256 {
		part := &parts[k.of[c]][set[c>>6]>>(c&63)&1]
		if *part == 0 {
			k.samples = append(k.samples, byte(c))
			*part = uint16(len(k.samples))
		}
		k.of[c] = uint8(*part - 1)
	}
}
