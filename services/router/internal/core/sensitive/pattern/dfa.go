package pattern

import (
	"encoding/binary"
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
	columns
	next  []uint32
	start uint32
}

// newDFA is the subset construction.
func newDFA(prog *program) *dfa {
	d := new(dfa)
	for i := range prog.sets {
		d.split(&prog.sets[i])
	}
	width := len(d.samples)

	var c closure
	var rows [][]uint16
	var key []byte
	states := map[string]uint32{}
	intern := func() uint32 {
		key = appendThreads(append(key[:0], byte(c.flags)), c.threads)
		state, ok := states[string(key)]
		if !ok {
			if len(rows) == maxStates {
				panic("pattern: too many states")
			}
			state = uint32(len(rows)*width)<<flagBits | c.flags
			states[string(key)] = state
			rows = append(rows, slices.Clone(c.threads))
		}
		return state
	}
	intern() // the empty set comes first, and so is dead
	c.begin(prog)
	d.start = intern()
	for len(d.next) < len(rows)*width {
		row := rows[len(d.next)/width]
		for _, sample := range d.samples {
			c.advance(prog, prog.sets, row, sample)
			d.next = append(d.next, intern())
		}
	}
	d.next = slices.Clone(d.next) // sheds the spare capacity
	return d
}

// appendThreads writes threads in an order that makes equal sets equal keys.
func appendThreads(key []byte, threads []uint16) []byte {
	slices.Sort(threads)
	for _, pc := range threads {
		key = binary.LittleEndian.AppendUint16(key, pc)
	}
	return key
}
