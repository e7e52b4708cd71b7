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
	supply *supply // nil unless other routers share the RPM

	mu      sync.Mutex
	limits  Limits
	window  window
	running int
	queue   []*waiter // in the order of service
	timer   *time.Timer
	// shared means that calls need the supply's consent.
	shared bool
	// asking is the call from the queue that has yet to hear from the supply. Those
	// behind it wait, so that scarce room goes by rank.
	asking *use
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

// Acquire waits up to patience for a slot, and not at all if it can tell that none
// will come by then. The error is a [*Busy] or the context's.
func (l *Limiter) Acquire(ctx context.Context, rank Rank, tokens int, patience time.Duration) (Slot, error) {
	if l == nil {
		return Slot{}, nil
	}
	for began, again := time.Now(), false; ; again = true {
		slot, err := l.acquire(ctx, rank, tokens, patience, again)
		if slot.rpm == 0 || l.confirm(&slot) {
			return slot, err
		}
		patience, began = patience-time.Since(began), time.Now()
	}
}

// confirm asks the supply for a slot's call, and takes the slot back if there is no room.
func (l *Limiter) confirm(slot *Slot) bool {
	var wait time.Duration
	slot.draw, wait = l.supply.take(slot.rpm)
	l.change(slot.use, func() {
		if slot.draw == nil {
			l.running--
			l.window.remove(slot.use)
			l.window.closed = time.Now().Add(wait)
		}
	})
	return slot.draw != nil
}

// acquire goes by this router's calls alone. A call that comes again is first in its rank.
func (l *Limiter) acquire(ctx context.Context, rank Rank, tokens int, patience time.Duration, again bool) (Slot, error) {
	w, slot, err := l.enter(rank, tokens, patience, again)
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
func (l *Limiter) enter(rank Rank, tokens int, patience time.Duration, again bool) (*waiter, Slot, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	place, needed := 0, tokens
	for ; place < len(l.queue); place++ {
		if order := l.queue[place].rank.compare(rank); order < 0 || order == 0 && again {
			break
		}
		needed += l.queue[place].tokens
	}
	l.followPool()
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

func (l *Limiter) followPool() {
	if l.shared = l.supply != nil && l.limits.RPM > 0; l.shared {
		l.window.rpm, l.shared = l.supply.pool.part(l.limits.RPM)
	}
}

func (l *Limiter) hasRoom() bool {
	return l.asking == nil && (l.limits.Concurrency == 0 || l.running < l.limits.Concurrency)
}

func (l *Limiter) admit(now time.Time, tokens int) Slot {
	l.running++
	slot := Slot{limiter: l, use: l.window.add(now, tokens)}
	if l.shared {
		slot.rpm = l.limits.RPM
	}
	return slot
}

// dispatch admits waiters from the front for as long as they fit.
func (l *Limiter) dispatch(now time.Time) {
	l.followPool()
	for len(l.queue) > 0 && l.hasRoom() {
		w := l.queue[0]
		if wait := l.window.wait(now, 1, w.tokens); wait > 0 {
			l.wakeIn(wait)
			return
		}
		l.queue = slices.Delete(l.queue, 0, 1)
		if w.slot = l.admit(now, w.tokens); l.shared {
			l.asking = w.slot.use
		}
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
