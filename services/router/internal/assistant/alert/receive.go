package alert

import (
	"context"
	"crypto/rand"
	"database/sql"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/listing"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/notify"
)

// storeTime answers before Grafana, which waits 30 seconds, gives up.
const storeTime = 20 * time.Second

// Alertmanager retries a 503, and drops what gets a 429.
var (
	errBusy = status.Error(codes.Unavailable, "too many deliveries wait for the database; send this one again")
	errFull = status.Error(codes.Unavailable, "too many alerts wait for a triage; send this one again, or raise alerts.backlog")
)

// ReceiveAlerts implements [routerv1.AlertServiceServer].
func (s *Service) ReceiveAlerts(ctx context.Context, req *routerv1.ReceiveAlertsRequest) (*routerv1.ReceiveAlertsResponse, error) {
	select {
	case s.storing <- struct{}{}:
		defer func() { <-s.storing }()
	default:
		return nil, errBusy
	}
	caller := access.From(ctx)
	d, err := read(caller.Name, req)
	if err != nil {
		return nil, err
	}
	bounded, cancel := context.WithTimeout(ctx, storeTime)
	defer cancel()
	var r *record
	err = s.opts.Outbox.Commit(bounded, func(ctx context.Context, tx *sql.Tx) (m *notify.Message, err error) {
		if r, m, err = s.take(ctx, tx, caller, d); err != nil {
			return nil, err
		}
		return m, r.save(ctx, tx)
	})
	if err != nil {
		return nil, listing.Status(ctx, err)
	}
	if r.triageAt > 0 {
		s.toTriage.Ring()
	}
	return &routerv1.ReceiveAlertsResponse{Id: r.GetId(), Merged: r.GetDeliveryCount() > 1}, nil
}

// take returns the alert as the delivery leaves it, and what on-call is to hear of that at once.
func (s *Service) take(ctx context.Context, tx *sql.Tx, caller *access.Principal, d *delivery) (*record, *notify.Message, error) {
	now := time.Now()
	r, err := first(ctx, tx, `WHERE group_id = $1 ORDER BY created_at DESC`, d.group)
	if err != nil {
		return nil, nil, err
	}
	relation := succeeds
	if r != nil {
		relation = r.relate(d, now)
	}
	if relation == succeeds {
		if r, err = s.open(ctx, tx, caller, d, r, now); err != nil {
			return nil, nil, err
		}
	}
	r.DeliveryCount++
	r.Caller, r.UpdateTime = caller, timestamppb.New(now)
	r.LocalOnly = r.GetLocalOnly() || d.localOnly || caller.LocalOnly
	if relation == echoes {
		return r, nil, nil
	}
	switch news := r.absorb(d, now); {
	case !r.fires():
		if relation == continues {
			return r, r.notice("is resolved", ""), nil
		}
	case news:
		r.wantTriage(now)
		if r.passOnAt == 0 {
			r.passOnAt = now.Add(s.opts.Config().TriageWait.Std()).UnixMicro()
		}
	case !r.RetryAt.IsZero() && now.After(r.RetryAt):
		r.wantTriage(now)
	}
	return r, nil, nil
}

func (r *record) wantTriage(now time.Time) {
	r.triageAt, r.RetryAt, r.Tries = now.UnixMicro(), time.Time{}, 0
	r.Round++
}

// open begins a group's next alert, and ends the one before, if any.
func (s *Service) open(ctx context.Context, tx *sql.Tx, caller *access.Principal, d *delivery, before *record, now time.Time) (*record, error) {
	if err := s.checkRoom(ctx, tx, d); err != nil {
		return nil, err
	}
	created := now.Truncate(time.Microsecond)
	if before != nil {
		// The latest is found by this time, and another router's clock may be ahead.
		if after := before.GetCreateTime().AsTime().Add(time.Microsecond); created.Before(after) {
			created = after
		}
		if before.fires() {
			before.end(now)
			if err := before.save(ctx, tx); err != nil {
				return nil, err
			}
		}
	}
	return &record{group: d.group, Alert: &routerv1.Alert{
		Id: "al_" + strings.ToLower(rand.Text()), Key: caller.Name, State: routerv1.AlertState_ALERT_STATE_FIRING,
		Triage: &routerv1.Triage{State: routerv1.TriageState_TRIAGE_STATE_PENDING}, CreateTime: timestamppb.New(created),
	}}, expire(ctx, tx, now)
}

// checkRoom keeps as much room again for CRITICAL alerts, so that a storm of others cannot shut them out.
func (s *Service) checkRoom(ctx context.Context, tx *sql.Tx, d *delivery) error {
	if d.firing == 0 {
		return nil
	}
	room := s.opts.Config().Backlog
	if urgencyOf(severityOf(d.instances[0])) == critical {
		room *= 2
	}
	waiting, err := countWaiting(ctx, tx)
	if err == nil && waiting >= room {
		return errFull
	}
	return err
}
