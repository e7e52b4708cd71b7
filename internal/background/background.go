// Package background paces the work that a service does between requests.
package background

import (
	"context"
	"time"
)

// A Bell wakes a loop early. Make one with [NewBell].
type Bell chan struct{}

// NewBell returns a bell that remembers one ring.
func NewBell() Bell { return make(Bell, 1) }

// Ring does not block.
func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// Pause waits for a time or for the bell, which may be nil. It reports false once the context has ended.
func Pause(ctx context.Context, d time.Duration, bell <-chan struct{}) bool {
	select {
	case <-time.After(d):
	case <-bell:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Repeat does the work now, and again after each [Pause], until the context ends. Of a
// run of failures, it complains of the first.
func Repeat(ctx context.Context, pause time.Duration, bell <-chan struct{}, work func(context.Context) error, complain func(error)) {
	for failing, more := false, true; more; more = Pause(ctx, pause, bell) {
		err := work(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			complain(err)
		}
		failing = err != nil
	}
}
