// Package handoff is where people take over from models: a durable queue of requests
// for them to answer, and the switch with which an operator stops all answers.
//
// The database is the authority on both, so routers that share one agree.
package handoff

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
	"google.golang.org/protobuf/types/known/timestamppb"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/notify"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
)

//go:embed migrations
var migrations embed.FS

// Schema is the desk's tables.
var Schema = database.Schema{Name: "handoff", Migrations: migrations}

const (
	// mostWaiting is far more than people could answer, and keeps the file bounded.
	mostWaiting = 10_000
	// keepResolved is how long an answer can be fetched.
	keepResolved = 30 * 24 * time.Hour
	quoteRunes   = 300
)

var errFull = fmt.Errorf("%d handoffs are waiting already", mostWaiting)

// A Desk is a [pipeline.Desk], and serves the HandoffService. It is safe for concurrent use.
type Desk struct {
	routerv1.UnimplementedHandoffServiceServer
	db     *database.DB
	outbox notify.Outbox

	// switching keeps a refresh that read the old level from undoing Force.
	switching sync.Mutex
	forced    atomic.Int32
	waiting   atomic.Int64

	gauges  metric.Registration
	stop    context.CancelFunc
	stopped sync.WaitGroup
}

// Open reads the desk's state from a database that has [Schema], and follows it.
func Open(ctx context.Context, db *database.DB, outbox notify.Outbox, log *slog.Logger) (*Desk, error) {
	d := &Desk{db: db, outbox: outbox}
	if err := errors.Join(d.refresh(ctx), d.observe()); err != nil {
		return nil, fmt.Errorf("open the handoff queue: %w", err)
	}
	if d.Forced() != routerv1.Level_LEVEL_NORMAL {
		log.Warn("an operator has stopped all answers; lift that with: signalbox handoffs lift")
	}
	ctx, d.stop = context.WithCancel(ctx)
	d.stopped.Go(func() {
		for tick := time.Tick(time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				_ = d.refresh(ctx) // the last known state stands, and requests report the store's failure
			}
		}
	})
	return d, nil
}

// Close leaves the database open.
func (d *Desk) Close() error {
	d.stop()
	d.stopped.Wait()
	return d.gauges.Unregister()
}

func (d *Desk) refresh(ctx context.Context) error {
	d.switching.Lock()
	defer d.switching.Unlock()
	return d.db.Read(ctx, func(tx *sql.Tx) error {
		level, err := readForced(ctx, tx)
		if err != nil {
			return err
		}
		d.forced.Store(int32(level))
		return d.countWaiting(ctx, tx)
	})
}

func (d *Desk) observe() error {
	meter := otel.Meter("signalbox")
	waiting, waitingErr := meter.Int64ObservableGauge("signalbox.handoffs.waiting", metric.WithDescription("Handoffs that are not resolved."))
	forced, forcedErr := meter.Int64ObservableGauge("signalbox.forced.level", metric.WithDescription("The level that an operator has forced, or 0."))
	var err error
	d.gauges, err = meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		o.ObserveInt64(waiting, d.Waiting())
		o.ObserveInt64(forced, int64(pipeline.LevelNumber(d.Forced())))
		return nil
	}, waiting, forced)
	return errors.Join(waitingErr, forcedErr, err)
}

// Waiting returns the number of handoffs that are not resolved.
func (d *Desk) Waiting() int64 { return d.waiting.Load() }

// HandOff implements [pipeline.Desk].
func (d *Desk) HandOff(ctx context.Context, request pipeline.Handoff) (string, error) {
	h := &routerv1.Handoff{
		Receipt: "ho_" + strings.ToLower(rand.Text()), State: routerv1.HandoffState_HANDOFF_STATE_OPEN, CreateTime: timestamppb.Now(),
		RequestId: request.RequestID, Key: request.Key, Text: request.Text, LocalOnly: request.LocalOnly, Intent: request.Intent,
		Complexity: int32(request.Score), Critical: request.Critical, Refused: request.Refused, Cause: request.Cause,
	}
	if d.Waiting() >= mostWaiting {
		return "", errFull
	}
	if err := d.outbox.Commit(ctx, func(ctx context.Context, tx *sql.Tx) (*notify.Message, error) {
		return announcement(h), insert(ctx, tx, h)
	}); err != nil {
		return "", err
	}
	d.waiting.Add(1)
	return h.GetReceipt(), nil
}

func announcement(h *routerv1.Handoff) *notify.Message {
	kind := "a"
	if h.GetCritical() {
		kind = "a CRITICAL"
	}
	m := &notify.Message{
		Text: fmt.Sprintf("Signalbox: %s request of the key %q waits for a person (%s). Read it with: signalbox handoffs show %s",
			kind, h.GetKey(), h.GetCause(), h.GetReceipt()),
		LocalOnly: h.GetLocalOnly(), Page: "handoffs/" + h.GetReceipt(), Urgent: h.GetCritical(), RequestID: h.GetRequestId(), Key: h.GetKey(),
	}
	if !h.GetRefused() {
		m.Quote = fmt.Sprintf("%.*s", quoteRunes, h.GetText())
	}
	return m
}
