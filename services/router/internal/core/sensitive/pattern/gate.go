package pattern

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
)

// maxGateStates bounds a Gate's table to 4 MB. Once it is full, new paths are merely not narrowed.
const maxGateStates = 4 << 10

// settled flags a gate state that need not read on.
const settled = 1

// A Gate is a large Set for text whose escapes have been undone. Where several patterns may begin,
// it runs them all at once, as one automaton that grows as text needs it, and offers only those that
// survive. It reads at most [Overlap] bytes, so what it leaves out changes no result.
// It is safe for concurrent use.
type Gate struct {
	*Set
	next   *[maxGateStates << 8]atomic.Uint32 // a state is its index shifted by 8, plus flags; 0 is unknown
	states [maxGateStates]gateState

	mu    sync.Mutex
	known map[string]uint32
	full  atomic.Bool
}

type gateState struct {
	ids []int
	at  []uint32 // the state of each pattern's own automaton, or matched
}

const matched = ^uint32(0)

// NewGate compiles the expressions. A pattern's id is its index.
func NewGate(exprs ...string) *Gate {
	return &Gate{Set: newSet(exprs, false), next: new([maxGateStates << 8]atomic.Uint32), known: map[string]uint32{}}
}

// Next is [Set.Next] with fewer false starts.
func (g *Gate) Next(text []byte, from int) (at int, ids []int) {
	for ; ; from = at + 1 {
		var b *beginning
		if at, b = g.find(text, from); b == nil {
			return at, nil
		}
		if len(b.ids) == 1 {
			return at, b.ids
		}
		state := b.gate.Load()
		if state == 0 {
			if state = g.start(b); state == 0 {
				return at, b.ids
			}
		}
		for _, c := range text[at:min(len(text), at+Overlap)] {
			next := g.next[(state|uint32(c))%(maxGateStates<<8)].Load()
			if next == 0 {
				if next = g.step(state, c); next == 0 {
					break
				}
			}
			if state = next; state&settled != 0 {
				break
			}
		}
		if ids = g.states[state>>8].ids; len(ids) > 0 {
			return at, ids
		}
	}
}

func (g *Gate) start(b *beginning) uint32 {
	if g.full.Load() {
		return 0
	}
	s := gateState{ids: b.ids}
	for _, id := range b.ids {
		s.at = append(s.at, g.Patterns[id].automaton().start)
	}
	state := g.intern(s)
	b.gate.Store(state)
	return state
}

func (g *Gate) step(state uint32, c byte) uint32 {
	if g.full.Load() {
		return 0
	}
	var to gateState
	from := &g.states[state>>8]
	for i, id := range from.ids {
		at := from.at[i]
		if at&accepts != 0 || at&acceptsAtBoundary != 0 && !IsWord(c) {
			at = matched
		} else {
			d := g.Patterns[id].automaton()
			at = d.next[at>>flagBits+uint32(d.class[c])]
		}
		if at != dead {
			to.ids, to.at = append(to.ids, id), append(to.at, at)
		}
	}
	next := g.intern(to)
	g.next[state|uint32(c)].Store(next)
	return next
}

// intern returns 0 when the table is full.
func (g *Gate) intern(s gateState) uint32 {
	var key []byte
	open := 0
	for _, at := range s.at {
		if at != matched {
			open++
		}
	}
	for i, id := range s.ids {
		key = binary.AppendUvarint(key, uint64(id)<<1|uint64(min(open/2, 1)))
		if open > 1 {
			key = binary.LittleEndian.AppendUint32(key, s.at[i])
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	state, ok := g.known[string(key)]
	if index := len(g.known) + 1; !ok && index < maxGateStates {
		// One pattern alone is run as cheaply by itself.
		if state = uint32(index) << 8; open <= 1 {
			state |= settled
		}
		g.states[index], g.known[string(key)] = s, state
	} else if !ok {
		g.full.Store(true)
	}
	return state
}
