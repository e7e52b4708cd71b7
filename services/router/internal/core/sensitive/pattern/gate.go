package pattern

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
)

// maxCells bounds a Gate's table to about 3 MB. Once it is full, new paths are merely not narrowed.
const maxCells = 768 << 10

// A Gate is a large Set for text whose escapes have been undone. Where patterns may begin, it runs
// them all at once for up to [Overlap] bytes, as one automaton that grows as text needs it. That
// decides most of them, and only the rest need an automaton of their own. It is safe for concurrent use.
type Gate struct {
	*Set
	columns
	table atomic.Pointer[table]
	full  atomic.Bool

	mu       sync.Mutex // guards what follows, and writing to the table
	used     uint32     // cells
	attempts [][]attempt
	known    map[string]uint32
	closure  closure
	key      []byte
}

// A table is replaced by a larger copy when it fills up, so that a reader never needs a lock.
//
// Its first cells hold the first state of each of the set's lists. A state is the index of its
// candidates, shifted and flagged as settled, or else the shifted offset of its row: a cell for each
// column, after one that holds the index of its candidates. Zero is a state not yet worked out.
type table struct {
	cells      []atomic.Uint32
	candidates [][]Candidate
}

const settled = 1

// A Candidate is a pattern that may match where a [Cursor] stands.
type Candidate struct {
	ID   int16
	past int16 // how many bytes have been read since its match ended, or undecided
}

const undecided = -1

// An attempt is one pattern's share of a state.
type attempt struct {
	Candidate
	atBoundary bool // it matches here unless a word goes on
	threads    []uint16
}

func (a attempt) open() bool { return a.atBoundary || len(a.threads) > 0 }

// NewGate compiles the expressions. A pattern's id is its index.
func NewGate(exprs ...string) *Gate {
	g := &Gate{Set: newSet(exprs, false), known: map[string]uint32{}}
	done := map[byteSet]bool{}
	for _, p := range append(slices.Clip(g.Patterns), MustCompile(`[A-Za-z\d]`)) {
		for _, set := range p.prog.sets {
			if !done[set] {
				done[set] = true
				g.split(&set)
			}
		}
	}
	g.used = uint32(len(g.lists))
	g.table.Store(&table{cells: make([]atomic.Uint32, g.used)})
	return g
}

// start works out the first state of a list. It may overfill the table, by no more than the number of lists.
func (g *Gate) start(list int) (uint32, *table) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var attempts []attempt
	for _, id := range g.lists[list] {
		g.closure.begin(g.Patterns[id].prog)
		attempts = append(attempts, attempt{Candidate{int16(id), undecided}, false, slices.Clone(g.closure.threads)})
	}
	return g.link(uint32(list), attempts)
}

// step works out the state that follows on reading c, or returns 0 when there is no room for it.
func (g *Gate) step(state uint32, c byte) (uint32, *table) {
	if g.full.Load() {
		return 0, g.table.Load()
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	var attempts []attempt
	for _, a := range g.attempts[g.table.Load().cells[state>>1-1].Load()] {
		if a, alive := g.advance(a, c); alive {
			attempts = append(attempts, a)
		}
	}
	return g.link(state>>1+uint32(g.of[c]), attempts)
}

func (g *Gate) advance(a attempt, c byte) (_ attempt, alive bool) {
	if !a.open() && a.past == undecided {
		return a, true
	}
	prog := g.Patterns[a.ID].prog
	g.closure.advance(prog, prog.sets, a.threads, c)
	switch {
	case g.closure.flags&accepts != 0:
		a.past = 0
	case a.atBoundary && !IsWord(c):
		a.past = 1
	case a.past != undecided:
		a.past++
	}
	if prog.grouped && a.past != undecided { // only its own automaton finds the group
		return attempt{Candidate: Candidate{a.ID, undecided}}, true
	}
	a.atBoundary, a.threads = g.closure.flags&acceptsAtBoundary != 0, slices.Clone(g.closure.threads)
	return a, a.open() || a.past != undecided
}

// link makes a cell lead to the state of attempts.
func (g *Gate) link(cell uint32, attempts []attempt) (uint32, *table) {
	key := g.key[:0]
	for _, a := range attempts {
		head := uint64(len(a.threads))<<33 | uint64(a.ID)<<17 | uint64(a.past-undecided)<<1
		if a.atBoundary {
			head++
		}
		key = appendThreads(binary.AppendUvarint(key, head), a.threads)
	}
	g.key = key
	state, ok := g.known[string(key)]
	if !ok {
		state = g.add(attempts)
		g.known[string(key)] = state
	}
	t := g.table.Load()
	t.cells[cell].Store(state)
	return state, t
}

func (g *Gate) add(attempts []attempt) (state uint32) {
	index, row := uint32(len(g.attempts)), g.used+1
	open := slices.ContainsFunc(attempts, attempt.open)
	if open {
		g.used = row + uint32(len(g.samples))
	}
	t := g.reserve()
	for _, a := range attempts {
		if a.open() {
			a.past = undecided
		}
		t.candidates[index] = append(t.candidates[index], a.Candidate)
	}
	if !open {
		g.attempts = append(g.attempts, nil)
		return index<<1 | settled
	}
	g.attempts = append(g.attempts, attempts)
	t.cells[row-1].Store(index)
	return row << 1
}

// reserve returns a table with room for the cells in use and one more list of candidates.
func (g *Gate) reserve() *table {
	old := g.table.Load()
	if int(g.used) <= len(old.cells) && len(g.attempts) < len(old.candidates) {
		return old
	}
	if g.used > maxCells || len(g.attempts) > maxCells/32 {
		g.full.Store(true)
	}
	t := &table{make([]atomic.Uint32, g.used+g.used/4+4<<10), make([][]Candidate, len(g.attempts)*5/4+64)}
	for i := range min(len(old.cells), len(t.cells)) {
		if state := old.cells[i].Load(); state != 0 {
			t.cells[i].Store(state)
		}
	}
	copy(t.candidates, old.candidates)
	g.table.Store(t)
	return t
}
