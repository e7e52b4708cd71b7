package pipeline

import (
	"context"
	"errors"
	"time"

	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
)

// yieldPause is the longest that other work waits for a run that yields.
const yieldPause = 20 * time.Millisecond

var errYielded = errors.New("other work waits for the model")

// Yielded reports whether the run was ended to make way for other work.
func (r *Run) Yielded() bool { return r.yielded }

// climbYielding climbs in a context that [Run.watchQueue] can end.
func (r *Run) climbYielding(ctx context.Context) {
	ctx, r.yield = context.WithCancelCause(ctx)
	defer r.yield(nil)
	r.climb(ctx)
	r.yielded = r.result.Err != nil && errors.Is(context.Cause(ctx), errYielded)
}

// watchQueue ends the run once a call waits for the endpoint that it holds. It polls,
// so that other calls pay nothing for it.
func (r *Run) watchQueue(e *upstream.Endpoint) (stop func()) {
	done := make(chan struct{})
	go func() {
		for tick := time.Tick(yieldPause); e.Waiting() == 0; {
			select {
			case <-done:
				return
			case <-tick:
			}
		}
		r.yield(errYielded)
	}()
	return func() { close(done) }
}
