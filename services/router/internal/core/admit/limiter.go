package admit

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// Limits bound the calls to one model or server. Zero is no limit, except for Queue.
type Limits struct {
	RPM, TPM    int
	Concurrency int
	// Queue is how many calls may wait.
	Queue int
}

// Rank orders waiting calls: by severity, then by the key's priority, the highest first.
type Rank struct{ Severity, Priority int }

// The severities of a [Rank].
const (
	Background = iota - 1
	Routine
	Elevated
	Critical
)

func (r Rank) compare(other Rank) int {
	return cmp.Or(cmp.Compare(r.Severity, other.Severity), cmp.Compare(r.Priority, other.Priority))
}

// Busy is the error for a call that a [Limiter] turns away.
type Busy struct {
	RetryAfter time.Duration
	// Full means that the queue had no room. Otherwise more patience would have done.
	Full bool
}

func (b *Busy) Error() string {
	if b.Full {
		return "the queue is full"
	}
	return "no slot came in time"
}

// A Limiter admits calls within [Limits]. A nil Limiter admits everything.
type Limiter struct {
	mu      sync.Mutex
	limits  Limits
	window  window
	running int
	queue   []*waiter // in the order of service
	timer   *time.Timer
}

type waiter struct {
	rank   Rank
	tokens int
	// done is closed once slot or err is set.
	done chan struct{}
	slot Slot
	err  error
}

// NewLimiter returns nil when the limits bound nothing.
func NewLimiter(limits Limits) *Limiter {
	if limits.RPM == 0 && limits.TPM == 0 && limits.Concurrency == 0 {
		return nil
	}
	return &Limiter{limits: limits, window: window{rpm: limits.RPM, tpm: limits.TPM}}
}

// A Slot is one admitted call. End it with Release or Refund, once.
type Slot struct {
	limiter *Limiter
	use     *use
}

// Acquire waits up to patience for a slot, and not at all if it can tell that none
// will come by then. The error is a [*Busy] or the context's.
func (l *Limiter) Acquire(ctx context.Context, rank Rank, tokens int, patience time.Duration) (Slot, error) {
	if l == nil {
		return Slot{}, nil
	}
	w, slot, err := l.enter(rank, tokens, patience)
	if w == nil {
		return slot, err
	}
	timeout := time.NewTimer(patience)
	defer timeout.Stop()
	select {
	case <-w.done:
		return w.slot, w.err
	case <-ctx.Done():
	case <-timeout.C:
	}
	return l.leave(ctx, w)
}

// enter admits or refuses a call at once, or else queues it and returns its waiter.
func (l *Limiter) enter(rank Rank, tokens int, patience time.Duration) (*waiter, Slot, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	place, needed := 0, tokens
	for ; place < len(l.queue) && l.queue[place].rank.compare(rank) >= 0; place++ {
		needed += l.queue[place].tokens
	}
	wait := l.window.wait(now, place+1, needed)
	if place == 0 && wait == 0 && l.hasRoom() {
		return nil, l.admit(now, tokens), nil
	}
	switch busy := (&Busy{RetryAfter: max(wait, time.Second), Full: place >= l.limits.Queue}); {
	case busy.Full || wait > patience || patience <= 0:
		return nil, Slot{}, busy
	case len(l.queue) >= l.limits.Queue: // an incident does not wait behind a queue full of routine
		last := l.queue[len(l.queue)-1]
		l.queue = l.queue[:len(l.queue)-1]
		last.err = &Busy{RetryAfter: busy.RetryAfter, Full: true}
		close(last.done)
	}
	w := &waiter{rank: rank, tokens: tokens, done: make(chan struct{})}
	l.queue = slices.Insert(l.queue, place, w)
	l.dispatch(now)
	return w, Slot{}, nil
}

// leave takes a waiter that has given up out of the queue.
func (l *Limiter) leave(ctx context.Context, w *waiter) (Slot, error) {
	l.mu.Lock()
	now := time.Now()
	l.dispatch(now) // its slot may have come in this very instant
	if i := slices.Index(l.queue, w); i >= 0 {
		w.err = &Busy{RetryAfter: max(l.window.wait(now, i+1, w.tokens), time.Second)}
		l.queue = slices.Delete(l.queue, i, i+1)
		l.dispatch(now)
	}
	l.mu.Unlock()
	if err := ctx.Err(); err != nil {
		w.slot.Refund()
		return Slot{}, err
	}
	return w.slot, w.err
}

func (l *Limiter) hasRoom() bool {
	return l.limits.Concurrency == 0 || l.running < l.limits.Concurrency
}

func (l *Limiter) admit(now time.Time, tokens int) Slot {
	l.running++
	return Slot{l, l.window.add(now, tokens)}
}

// dispatch admits waiters from the front for as long as they fit.
func (l *Limiter) dispatch(now time.Time) {
	for len(l.queue) > 0 && l.hasRoom() {
		w := l.queue[0]
		if wait := l.window.wait(now, 1, w.tokens); wait > 0 {
			l.wakeIn(wait)
			return
		}
		l.queue = slices.Delete(l.queue, 0, 1)
		w.slot = l.admit(now, w.tokens)
		close(w.done)
	}
}

func (l *Limiter) wakeIn(wait time.Duration) {
	if l.timer != nil {
		l.timer.Reset(wait)
		return
	}
	l.timer = time.AfterFunc(wait, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.dispatch(time.Now())
	})
}

// Waiting returns the length of the queue.
func (l *Limiter) Waiting() int {
	if l == nil {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.queue)
}

// Release ends a call that was made, and used this many tokens.
func (s Slot) Release(tokens int) { s.end(func(w *window) { w.settle(s.use, tokens) }) }

// Refund ends a call that was never made.
func (s Slot) Refund() { s.end(func(w *window) { w.remove(s.use) }) }

func (s Slot) end(update func(*window)) {
	l := s.limiter
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running--
	update(&l.window)
	if len(l.queue) > 0 {
		l.dispatch(time.Now())
	}
}
