package pattern

import "math/bits"

// A Cursor visits, in order, the places in a text where a Gate's patterns may match.
type Cursor struct {
	At int // where the candidates begin

	gate *Gate
	text []byte
	read int // how far from At the gate has read

	// The filter takes the text a block at a time, and so has no branch to mispredict.
	block, filtered int    // the offsets of the latest block's start and end
	passed          uint64 // a bit for each gram that ends in the block and is still to be tried
	window          uint64
}

// Start puts c before the first place in text.
func (c *Cursor) Start(g *Gate, text []byte) { *c = Cursor{gate: g, text: text} }

// Next moves to the next place and returns its candidates, or nil at the end of the text.
func (c *Cursor) Next() []Candidate {
	g, text := c.gate, c.text
	for {
		for c.passed == 0 {
			if c.filtered == len(text) {
				return nil
			}
			c.block, c.filtered = c.filtered, min(len(text), c.filtered+64)
			c.passed, c.window = g.sift(text[c.block:c.filtered], c.window)
		}
		at := c.block + bits.TrailingZeros64(c.passed) - (gramLen - 1)
		if c.passed &= c.passed - 1; at < 0 {
			continue
		}
		list := g.listOf(gramAt(text, at))
		if list == 0 {
			continue
		}
		t := g.table.Load()
		state := t.cells[list].Load()
		if state == 0 {
			state, t = g.start(list)
		}
		ahead, cells, read := text[at:min(len(text), at+Overlap)], t.cells, 0
		for read < len(ahead) && state&settled == 0 {
			next := cells[state>>1+uint32(g.of[ahead[read]])].Load()
			if next == 0 {
				next, t = g.step(state, ahead[read])
				if cells = t.cells; next == 0 {
					break
				}
			}
			state, read = next, read+1
		}
		index := state >> 1
		if state&settled == 0 {
			index = cells[index-1].Load()
		}
		if candidates := t.candidates[index]; len(candidates) > 0 {
			c.At, c.read = at, read
			return candidates
		}
	}
}

// Decided returns the match of a candidate if the gate has found it. Otherwise its pattern has to be run.
func (c *Cursor) Decided(k Candidate) (Match, bool) {
	end := c.At + c.read - int(k.past)
	return Match{c.At, end, c.At, end}, k.past != undecided
}

// sift returns a bit for each byte of block that ends a gram which passes the filter. It is a function
// of its own to keep the loop in registers.
//
//go:noinline
func (s *Set) sift(block []byte, window uint64) (passed, _ uint64) {
	filter := &s.filter
	_ = filter[0]
	for _, c := range block {
		window = window<<8 | uint64(fold[c])
		h := hash(window & gramMask)
		passed = passed*2 + uint64(filter[h>>5]>>(h&31)&1)
	}
	return bits.Reverse64(passed) >> (64 - len(block)), window
}
