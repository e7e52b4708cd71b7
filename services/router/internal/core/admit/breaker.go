// Package admit decides whether a call to a model may start now.
//
// A [Breaker] stops traffic to a model that keeps failing, and a [Limiter] holds
// it to the model's rates. Only admitted work uses capacity, and whoever is turned
// away learns when to return. Both are safe for concurrent use.
package admit

import (
	"sync"
	"time"
)

// A Breaker opens after a run of the provider's own failures, and lets one trial
// through when its cooldown has passed.
type Breaker struct {
	threshold int
	cooldown  time.Duration

	mu       sync.Mutex
	failures int
	// nextTrial is when an open breaker lets a call through. Starting a trial moves
	// it a cooldown on, so one that never reports cannot hold the breaker for good.
	nextTrial time.Time
	trials    Ticket
	// unreachable means that the server itself was seen to be down, so that its
	// return is news. A server that was up all along proves nothing by being up.
	unreachable bool
}

// A Ticket identifies a trial. Calls through a closed breaker get the zero Ticket.
type Ticket uint64

// NewBreaker returns a closed breaker.
func NewBreaker(threshold int, cooldown time.Duration) *Breaker {
	return &Breaker{threshold: threshold, cooldown: cooldown}
}

// Open reports whether the breaker has tripped and no call has succeeded since.
func (b *Breaker) Open() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.open()
}

func (b *Breaker) open() bool { return b.failures >= b.threshold }

// Wait returns how long until a call could be let through; zero if one can now.
func (b *Breaker) Wait() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.wait()
}

func (b *Breaker) wait() time.Duration {
	if !b.open() {
		return 0
	}
	return max(time.Until(b.nextTrial), 0)
}

// Allow lets a call through, or says how long to wait. A call that is let through
// ends with Succeed, Fail or Abandon.
func (b *Breaker) Allow() (Ticket, time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if wait := b.wait(); wait > 0 || !b.open() {
		return 0, wait
	}
	b.nextTrial = time.Now().Add(b.cooldown)
	b.trials++
	return b.trials, 0
}

// Succeed closes the breaker.
func (b *Breaker) Succeed() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failures, b.unreachable = 0, false
}

// Fail counts a failure of the provider's.
func (b *Breaker) Fail(unreachable bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failures = min(b.failures+1, b.threshold)
	b.unreachable = unreachable
	b.nextTrial = time.Now().Add(b.cooldown)
	b.trials++
}

// Abandon ends a call that said nothing of the provider's health, such as one
// whose caller left. If that was the trial, another may start at once.
func (b *Breaker) Abandon(t Ticket) {
	if t == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if t == b.trials {
		b.nextTrial = time.Time{}
	}
}

// Probed takes the result of a background check. A server that is back cuts the
// cooldown short.
func (b *Breaker) Probed(up bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if up && b.unreachable {
		b.nextTrial = time.Time{}
	}
	b.unreachable = !up
}
