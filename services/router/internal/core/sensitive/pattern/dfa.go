package pattern

import (
	"encoding/binary"
	"math/bits"
	"regexp/syntax"
	"slices"
)

// A state is the offset of its row in dfa.next, followed by these flags.
const (
	accepts = 1 << iota
	acceptsAtBoundary
	opens  // the group can begin here
	closes // the group can end here

	flagBits = 4
	flagMask = 1<<flagBits - 1
	dead     = 0
)

// maxStates stops an expression whose automaton grows exponentially, long before memory runs out.
const maxStates = 4 << 10

type dfa struct {
	class [256]uint8 // bytes that no instruction tells apart share a column
	next  []uint32
	start uint32
}

// A byteSet holds the bytes that an instruction consumes.
type byteSet [4]uint64

func (s *byteSet) add(c byte)      { s[c>>6] |= 1 << (c & 63) }
func (s *byteSet) has(c byte) bool { return s[c>>6]>>(c&63)&1 != 0 }

func (s byteSet) all(yield func(byte) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(byte(i<<6 + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

func consumed(inst *syntax.Inst) (set byteSet) {
	if len(inst.Rune) == 1 {
		c := byte(inst.Rune[0])
		set.add(c)
		if inst.MatchRune(asRune(c ^ 0x20)) {
			set.add(c ^ 0x20)
		}
		return set
	}
	for c := range 256 {
		if inst.MatchRune(asRune(byte(c))) {
			set.add(byte(c))
		}
	}
	return set
}

// A closure gathers the instructions that can consume the next byte.
type closure struct {
	prog    *syntax.Prog
	seen    []int
	round   int
	threads []uint32
	flags   uint32
}

func newClosure(prog *syntax.Prog) *closure {
	return &closure{prog: prog, seen: make([]int, len(prog.Inst)), round: 1}
}

func (c *closure) reset() {
	c.round++
	c.threads, c.flags = c.threads[:0], 0
}

func (c *closure) add(pc uint32) {
	if c.seen[pc] == c.round {
		return
	}
	c.seen[pc] = c.round
	switch inst := &c.prog.Inst[pc]; inst.Op {
	case syntax.InstAlt, syntax.InstAltMatch:
		c.add(inst.Out)
		c.add(inst.Arg)
	case syntax.InstCapture:
		c.flags |= opens << (inst.Arg & 1)
		c.add(inst.Out)
	case syntax.InstNop:
		c.add(inst.Out)
	case syntax.InstEmptyWidth:
		c.flags |= acceptsAtBoundary
	case syntax.InstMatch:
		c.flags |= accepts
	case syntax.InstFail:
	default:
		c.threads = append(c.threads, pc)
	}
}

// newDFA is the subset construction.
func newDFA(prog *syntax.Prog) *dfa {
	d := new(dfa)
	sets := make([]byteSet, len(prog.Inst))
	for pc := range prog.Inst {
		sets[pc] = consumed(&prog.Inst[pc])
	}
	samples := d.classify(sets)

	c := newClosure(prog)
	var rows [][]uint32
	var key []byte
	states := map[string]uint32{}
	intern := func() uint32 {
		slices.Sort(c.threads)
		key = append(key[:0], byte(c.flags))
		for _, pc := range c.threads {
			key = binary.LittleEndian.AppendUint32(key, pc)
		}
		state, ok := states[string(key)]
		if !ok {
			if len(rows) == maxStates {
				panic("pattern: too many states")
			}
			state = uint32(len(rows)*len(samples))<<flagBits | c.flags
			states[string(key)] = state
			rows = append(rows, slices.Clone(c.threads))
		}
		c.reset()
		return state
	}
	intern() // the empty set comes first, and so is dead
	c.add(uint32(prog.Start))
	d.start = intern()
	for len(d.next) < len(rows)*len(samples) {
		row := rows[len(d.next)/len(samples)]
		for _, sample := range samples {
			for _, pc := range row {
				if sets[pc].has(sample) {
					c.add(prog.Inst[pc].Out)
				}
			}
			d.next = append(d.next, intern())
		}
	}
	return d
}

// classify fills d.class and returns one byte of each class.
func (d *dfa) classify(sets []byteSet) (samples []byte) {
	done := map[byteSet]bool{}
	for _, set := range sets {
		if done[set] {
			continue
		}
		done[set] = true
		var split [256][2]int // the new number, from 1, of each class's part outside and inside the set
		samples = samples[:0]
		for c := range 256 {
			part := &split[d.class[c]][set[c>>6]>>(c&63)&1]
			if *part == 0 {
				samples = append(samples, byte(c))
				*part = len(samples)
			}
			d.class[c] = uint8(*part - 1)
		}
	}
	return samples
}
