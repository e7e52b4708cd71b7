package ollama

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	// maxAge is how long an inventory counts as fresh.
	maxAge = 5 * time.Second
	// pollInterval is longer, because each poll adds lines to the server's log.
	pollInterval = 10 * time.Second
	fetchTimeout = 10 * time.Second
)

// A Watcher keeps a server's [Inventory] up to date. It is safe for concurrent use.
type Watcher struct {
	client *Client
	latest atomic.Pointer[snapshot]
	flight singleflight.Group

	replaced atomic.Bool

	// life ends at Close. Fetches run under it, not under a caller's context, so
	// that one impatient caller cannot spoil a fetch that others share.
	life context.Context
	end  context.CancelFunc
}

type snapshot struct {
	inventory *Inventory
	taken     time.Time
}

// Watch returns a watcher that has fetched nothing yet.
func Watch(client *Client) *Watcher {
	w := &Watcher{client: client}
	w.life, w.end = context.WithCancel(context.Background())
	return w
}

// Current returns the last inventory, however old, or nil before the first. It
// takes no lock.
func (w *Watcher) Current() *Inventory {
	if s := w.latest.Load(); s != nil {
		return s.inventory
	}
	return nil
}

// Fresh returns an inventory at most a few seconds old, or the reason why there is
// none. Callers that need a new one share a single fetch.
func (w *Watcher) Fresh(ctx context.Context) (*Inventory, error) {
	if s := w.latest.Load(); s != nil && time.Since(s.taken) < maxAge {
		return s.inventory, nil
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case result := <-w.flight.DoChan("", func() (any, error) { return nil, w.fetch() }):
		if result.Err != nil {
			return nil, result.Err
		}
		return w.Current(), nil
	}
}

func (w *Watcher) fetch() error {
	ctx, cancel := context.WithTimeout(w.life, fetchTimeout)
	defer cancel()
	inventory, err := w.client.Inventory(ctx)
	if w.replaced.Load() {
		w.CloseIdleConnections()
	}
	if err == nil {
		w.latest.Store(&snapshot{inventory, time.Now()})
	}
	return err
}

// Run refreshes the inventory, at once and then now and again, until ctx ends or
// the watcher is closed. A failed refresh leaves the last inventory in place.
func (w *Watcher) Run(ctx context.Context) {
	for {
		_, _ = w.Fresh(ctx)
		select {
		case <-ctx.Done():
			return
		case <-w.life.Done():
			return
		case <-time.After(pollInterval):
		}
	}
}

// Close ends Run and any fetch under way, and closes idle connections.
func (w *Watcher) Close() {
	w.end()
	w.CloseIdleConnections()
}

// CloseIdleConnections is for a watcher that has been replaced, but may still be in use.
// A fetch that is under way closes its own when it ends.
func (w *Watcher) CloseIdleConnections() {
	w.replaced.Store(true)
	w.client.transport.CloseIdleConnections()
}
