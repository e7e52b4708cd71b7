package lease

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/signalbox-router/signalbox/internal/background"
)

// A Queue is work that routers share, one lease to a piece.
type Queue struct {
	// Complaint is logged with a failure.
	Complaint string
	// Bell is rung when there may be new work.
	Bell background.Bell
	// Find names the pieces that wait, the most urgent first, given how many this router
	// is doing already. It may include those that are being done.
	Find func(ctx context.Context, running int) ([]string, error)
	// Do does one piece. If that is still found afterwards, it is done again.
	Do func(context.Context, *Lease) error
}

// Share does this router's share of a queue, and returns once the context has ended and the work has stopped.
func (k *Keeper) Share(ctx context.Context, log *slog.Logger, q Queue) {
	var running atomic.Int64
	var all sync.WaitGroup
	defer all.Wait()
	Loop(ctx, q.Bell, log, q.Complaint, func(ctx context.Context) error {
		for {
			names, err := q.Find(ctx, int(running.Load()))
			if err != nil {
				return err
			}
			l, err := k.Take(ctx, names...)
			if l == nil {
				return err
			}
			running.Add(1)
			all.Go(func() {
				_ = l.Hold(ctx, func(ctx context.Context) error {
					if err := q.try(ctx, l); err != nil && ctx.Err() == nil {
						log.Error(q.Complaint, "work", l.Name, "error", err)
						background.Pause(ctx, poll, nil)
					}
					return nil
				})
				running.Add(-1)
				q.Bell.Ring()
			})
		}
	})
}

// try keeps one piece from ending the router, as a server does for one request.
func (q *Queue) try(ctx context.Context, l *Lease) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("a handler panicked with a %T: %s", p, debug.Stack())
		}
	}()
	return q.Do(ctx, l)
}
