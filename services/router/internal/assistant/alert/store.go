package alert

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/database"
)

// retention is how long an alert is kept after its latest delivery.
const retention = 30 * 24 * time.Hour

// A record is an alert, with what remains to be done about it.
type record struct {
	*routerv1.Alert
	group string
	// In Unix microseconds; zero is never.
	triageAt, passOnAt int64
	progress
}

type progress struct {
	// Caller has the limits that the sender's key had at its latest delivery.
	Caller *access.Principal `json:"caller"`
	// Round counts the triages that were wanted, and Tries the starts of the latest.
	Round int `json:"round"`
	Tries int `json:"tries"`
	// RetryAt is when a delivery may ask again for a triage that failed; zero is never.
	RetryAt time.Time `json:"retry_at"`
}

func (r *record) fires() bool { return r.GetState() == routerv1.AlertState_ALERT_STATE_FIRING }

func (r *record) urgency() int { return urgencyOf(r.GetSeverity()) }

func (r *record) save(ctx context.Context, tx *sql.Tx) error {
	message, messageErr := proto.Marshal(r.Alert)
	progress, progressErr := json.Marshal(r.progress)
	if err := errors.Join(messageErr, progressErr); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `
		INSERT INTO alerts (id, key_name, group_id, created_at, updated_at, state, urgency, triage_at, pass_on_at, progress, message)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
		ON CONFLICT (id) DO UPDATE SET updated_at = $5, state = $6, urgency = $7, triage_at = $8, pass_on_at = $9, progress = $10, message = $11`,
		r.GetId(), r.GetKey(), r.group, r.GetCreateTime().AsTime().UnixMicro(), r.GetUpdateTime().AsTime().UnixMicro(),
		int32(r.GetState()), r.urgency(), r.triageAt, r.passOnAt, progress, message)
	return err
}

func each(ctx context.Context, tx *sql.Tx, visit func(*record), clauses string, args ...any) error {
	return database.Each(ctx, tx, func(rows *sql.Rows) error {
		r := &record{Alert: &routerv1.Alert{}}
		var progress, message []byte
		if err := rows.Scan(&r.group, &r.triageAt, &r.passOnAt, &progress, &message); err != nil {
			return err
		}
		if err := errors.Join(json.Unmarshal(progress, &r.progress), proto.Unmarshal(message, r.Alert)); err != nil {
			return err
		}
		visit(r)
		return nil
	}, `SELECT group_id, triage_at, pass_on_at, progress, message FROM alerts `+clauses, args...)
}

// first returns nil if nothing matches.
func first(ctx context.Context, tx *sql.Tx, clauses string, args ...any) (found *record, err error) {
	err = each(ctx, tx, func(r *record) { found = r }, clauses+` LIMIT 1`, args...)
	return found, err
}

func byID(ctx context.Context, tx *sql.Tx, id string) (*record, error) {
	return first(ctx, tx, `WHERE id = $1`, id)
}

func countWaiting(ctx context.Context, tx *sql.Tx) (n int, err error) {
	err = tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM alerts WHERE triage_at > 0`).Scan(&n)
	return n, err
}

// expire removes a few at a time, so that no delivery waits for a month's worth.
func expire(ctx context.Context, tx *sql.Tx, now time.Time) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM alerts WHERE id IN (SELECT id FROM alerts WHERE updated_at < $1 LIMIT 100)`, now.Add(-retention).UnixMicro())
	return err
}
