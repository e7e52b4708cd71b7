package lease

import (
	"context"
	"log/slog"
	"time"
)

// poll is how soon a router notices the work that another has left in the database.
const poll = time.Second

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
func Pause(ctx context.Context, d time.Duration, bell Bell) bool {
	select {
	case <-time.After(d):
	case <-bell:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Loop calls look every second, and when the bell rings, until the context ends. Of a
// run of failures it logs the first, with the complaint.
func Loop(ctx context.Context, bell Bell, log *slog.Logger, complaint string, look func(context.Context) error) {
	for failing, more := false, true; more; more = Pause(ctx, poll, bell) {
		err := look(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			log.Error(complaint, "error", err)
		}
		failing = err != nil
	}
}
