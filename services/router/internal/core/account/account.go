// Package account records every provider attempt and keeps budgets hard.
//
// A [Book] writes each row to a spool on disk before the reply ends, and ships it
// to the tokens service in the background, where it is applied exactly once. A paid
// attempt first reserves the most that it could use. It draws on a lease that the
// tokens service has set aside for this router, so the usual call waits for nothing,
// and no number of routers or crashes can spend more than a budget holds.
package account

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/metric"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/account/spool"
)

// drainTime bounds how long Close tries to reach the tokens service.
const drainTime = 3 * time.Second

// Options say where a Book keeps its rows and sends them.
type Options struct {
	// Dir is the data folder. The spool is made in it, and serves one router only.
	Dir    string
	Config *config.Config
	Peer   Peer
	Log    *slog.Logger
	// Notify, if set, hears once when a budget reaches 70% and once when it is
	// spent. It may call [Book.Record], and must not block.
	Notify func(Notice)
}

// accounts are all of a [Book] that lasts through reloads.
type accounts struct {
	spool  *spool.Spool
	peer   Peer
	log    *slog.Logger
	notify func(Notice)
	date   atomic.Pointer[date]
	gauges metric.Registration

	// wake asks the shipper for a round soon, and urgent for one now.
	wake, urgent background.Bell
	stop         func()
	close        func() error

	mu     sync.Mutex
	meters map[meterID]*meter
	next   *round        // the round that has not begun yet
	freed  chan struct{} // closed when there may be more room; nil if nobody waits
	// stalled means that the tokens service has kept a call waiting too long.
	stalled bool
	closing bool
}

// Open takes over the spool, and starts to ship what it holds. It does not wait for
// the tokens service.
func Open(opts Options) (*Book, error) {
	b := &Book{accounts: &accounts{
		peer: opts.Peer, log: cmp.Or(opts.Log, slog.Default()), notify: opts.Notify,
		wake: background.NewBell(), urgent: background.NewBell(),
		meters: make(map[meterID]*meter), next: newRound(),
	}}
	b = b.Under(opts.Config)
	var err error
	if b.spool, err = spool.Open(filepath.Join(opts.Dir, "spool"), b.log); err != nil {
		return nil, err
	}
	if b.gauges, err = observe(b.spool); err != nil {
		return nil, errors.Join(err, b.spool.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { newShipper(b).run(ctx) })
	b.stop = func() { cancel(); running.Wait() }
	b.close = sync.OnceValue(b.drain)
	return b, nil
}

// Record adds the row of a call that had no reservation: a helper model's, a count of
// tokens, or with a nil model a notification. It fills in what [Hold.Settle] does.
func (b *Book) Record(model *config.Model, row *tokensv1.Attempt) {
	now := time.Now()
	b.describe(row, model, now)
	row.Charge = b.charge(model, row, b.today(now))
	b.encode(row, func(data []byte) { b.spool.Append(data, 0) })
	b.wake.Ring()
}

// RouterID names this router. It lasts through restarts, and no other that is running has it.
func (b *Book) RouterID() string { return b.spool.ID() }

// Flush returns once the tokens service has every row recorded before the call.
func (b *Book) Flush(ctx context.Context) error {
	b.mu.Lock()
	r := b.next
	b.mu.Unlock()
	b.urgent.Ring()
	select {
	case <-r.done:
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close ships what it can within three seconds and gives back the leases. The rest
// stays in the spool for the next start. Settle every hold first: one that is still
// open is charged in full.
func (b *Book) Close() error { return b.close() }

func (b *Book) drain() error {
	b.mu.Lock()
	b.closing = true
	b.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), drainTime)
	defer cancel()
	for ctx.Err() == nil {
		if b.Flush(ctx) == nil {
			break
		}
	}
	b.stop()
	b.mu.Lock()
	b.next.finish(errClosed)
	b.mu.Unlock()
	if pending, _ := b.spool.Status(); pending > 0 {
		b.log.Warn("usage stays in the spool until the next start", "rows", pending)
	}
	return errors.Join(b.gauges.Unregister(), b.spool.Close())
}
