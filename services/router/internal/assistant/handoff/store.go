package handoff

import (
	"context"
	"database/sql"
	"time"

	"google.golang.org/protobuf/proto"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/database"
)

const resolved = int32(routerv1.HandoffState_HANDOFF_STATE_RESOLVED)

func (d *Desk) countWaiting(ctx context.Context, tx *sql.Tx) error {
	var n int64
	err := tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM handoffs WHERE state < $1`, resolved).Scan(&n)
	if err == nil {
		d.waiting.Store(n)
	}
	return err
}

// insert also clears out the answers that have expired.
func insert(ctx context.Context, tx *sql.Tx, h *routerv1.Handoff) error {
	message, err := proto.Marshal(h)
	if err != nil {
		return err
	}
	if _, err = tx.ExecContext(ctx, `DELETE FROM handoffs WHERE state = $1 AND resolved_at < $2`,
		resolved, time.Now().Add(-keepResolved).UnixMicro()); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO handoffs (receipt, created_at, resolved_at, state, message) VALUES ($1, $2, 0, $3, $4)`,
		h.GetReceipt(), h.GetCreateTime().AsTime().UnixMicro(), int32(h.GetState()), message)
	return err
}

// update reports false if the handoff is no longer in the state that it was read in.
func update(ctx context.Context, tx *sql.Tx, h *routerv1.Handoff, was routerv1.HandoffState) (bool, error) {
	message, err := proto.Marshal(h)
	if err != nil {
		return false, err
	}
	n, err := database.Change(ctx, tx, `UPDATE handoffs SET state = $1, resolved_at = $2, message = $3 WHERE receipt = $4 AND state = $5`,
		int32(h.GetState()), h.GetResolveTime().AsTime().UnixMicro(), message, h.GetReceipt(), int32(was))
	return n == 1, err
}

func selectHandoffs(ctx context.Context, tx *sql.Tx, clauses string, args ...any) (all []*routerv1.Handoff, err error) {
	err = database.Each(ctx, tx, func(rows *sql.Rows) error {
		var message []byte
		if err := rows.Scan(&message); err != nil {
			return err
		}
		all = append(all, &routerv1.Handoff{})
		return proto.Unmarshal(message, all[len(all)-1])
	}, `SELECT message FROM handoffs `+clauses, args...)
	return all, err
}
