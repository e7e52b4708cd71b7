package pattern

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
)

// maxCells bounds a Gate's table to about 3 MB. Once it is full, new paths are merely not narrowed.
const (
	maxCells = 768 << 10
	slack    = 16 << 10 // the least that it grows by
)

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
// An open state is the offset of its row: a cell for each column, after one that holds the index of
// its candidates. A settled state is that index itself, flagged. The first state of each of the
// set's lists comes before the rows.
type table struct {
	cells      []atomic.Uint32
	candidates [][]Candidate
}

const (
	unknown = 0 // not worked out yet
	settled = 1 << 31
	failed  = settled // with no candidates
)

func (t *table) candidatesOf(state uint32) []Candidate {
	if state&settled == 0 {
		return t.candidates[t.cells[state-1].Load()]
	}
	return t.candidates[state&^settled]
}

// A Candidate is a pattern that may match at some place.
type Candidate struct {
	ID   int16
	past int16 // how many bytes have been read since its match ended, or undecided
}

const undecided = -1

// Match returns k's match, given the place that [Gate.Next] returned, if the gate has found it.
// Otherwise k's pattern has to be run.
func (k Candidate) Match(at, read int) (Match, bool) {
	end := read - int(k.past)
	return Match{at, end, at, end}, k.past != undecided
}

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
	g.table.Store(new(table))
	g.known[""] = g.add(nil) // the first state, and so failed
	return g
}

// Next returns the first offset, at or after from, where a match may begin, how far the gate has
// read, and the patterns that may match there; none when there is no such place.
func (g *Gate) Next(text []byte, from int) (at, read int, _ []Candidate) {
	if len(text)-from < gramLen {
		return from, from, nil
	}
	t, window := g.table.Load(), windowAt(text, from)
	for end := from + gramLen - 1; ; end++ {
		if end, window = g.sift(text, end, window); end == len(text) {
			return end, end, nil
		}
		list := g.listOf(hash(window))
		state := t.cells[list].Load()
		if state == unknown {
			state, t = g.start(list)
		}
		at = end - (gramLen - 1)
		for ahead := text[:min(len(text), at+Overlap)]; ; {
			if state, read = t.follow(&g.of, state, ahead, max(at, read)); read == len(ahead) || state&settled != 0 {
				break
			}
			next, grown := g.step(state, ahead[read])
			if t = grown; next == unknown {
				break
			}
			state, read = next, read+1
		}
		if state != failed {
			return at, read, t.candidatesOf(state)
		}
		read = 0
	}
}

// follow reads text from i until the state is settled or the next one is unknown.
func (t *table) follow(column *[256]uint8, state uint32, text []byte, i int) (uint32, int) {
	for cells := t.cells; uint(i) < uint(len(text)); i++ {
		cell := uint(state) + uint(column[text[i]])
		if cell >= uint(len(cells)) { // settled
			break
		}
		next := cells[cell].Load()
		if next == unknown {
			break
		}
		state = next
	}
	return state, i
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

// step works out the state that follows on reading c, or returns unknown when there is no room for it.
func (g *Gate) step(state uint32, c byte) (uint32, *table) {
	if g.full.Load() {
		return unknown, g.table.Load()
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	var attempts []attempt
	for _, a := range g.attempts[g.table.Load().cells[state-1].Load()] {
		if a, alive := g.advance(a, c); alive {
			attempts = append(attempts, a)
		}
	}
	return g.link(state+uint32(g.of[c]), attempts)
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
		return index | settled
	}
	g.attempts = append(g.attempts, attempts)
	t.cells[row-1].Store(index)
	return row
}

// reserve returns a table with room for the cells in use and one more list of candidates.
func (g *Gate) reserve() *table {
	if g.used > maxCells || len(g.attempts) > maxCells/32 {
		g.full.Store(true)
	}
	old := g.table.Load()
	if int(g.used) <= len(old.cells) && len(g.attempts) < len(old.candidates) {
		return old
	}
	size := max(min(g.used+g.used/4, maxCells), g.used) + slack
	t := &table{make([]atomic.Uint32, size), make([][]Candidate, len(g.attempts)*5/4+64)}
	for i := range min(len(old.cells), len(t.cells)) {
		if state := old.cells[i].Load(); state != unknown {
			t.cells[i].Store(state)
		}
	}
	copy(t.candidates, old.candidates)
	g.table.Store(t)
	return t
}
