package budget

import (
	"context"
	"database/sql"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/database"
)

// leaseTime is how long a router goes on making paid calls after it was last heard.
const leaseTime = 10 * time.Second

// Lease answers a request's claims. The attempts that came with it must have been
// charged, in the same transaction.
func Lease(ctx context.Context, tx *sql.Tx, req *tokensv1.SyncRequest) (*tokensv1.SyncResponse, error) {
	resp := &tokensv1.SyncResponse{LeaseDuration: durationpb.New(leaseTime)}
	if len(req.Claims) == 0 && !req.ReleaseOthers {
		return resp, nil
	}
	now := time.Now()
	for i, c := range req.Claims {
		b := id{c.Scope, c.Name, c.Period, c.Unit}
		s, err := readStanding(ctx, tx, b, req.SpoolId, now)
		if err != nil {
			return nil, err
		}
		g := &tokensv1.Grant{Spent: s.charged + s.unsettled, LeasedElsewhere: s.leased}
		g.Granted = min(c.Want, max(max(c.Limit-g.Spent-s.leased, 0)-c.Keep, 0))
		if err := storeLease(ctx, tx, b, req, c.Keep+g.Granted, c.Reserved, now); err != nil {
			return nil, err
		}
		resp.Grants = append(resp.Grants, g)
		for _, percent := range marksReached(c, s.charged) {
			if news, err := isNews(ctx, tx, b, req, c.Limit, percent); err != nil {
				return nil, err
			} else if news {
				resp.Notices = append(resp.Notices, &tokensv1.BudgetNotice{Claim: int32(i), Percent: percent})
			}
		}
	}
	if !req.ReleaseOthers {
		return resp, nil
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM budget_leases WHERE spool_id = $1 AND turn < $2`, req.SpoolId, req.Turn)
	return resp, err
}

// storeLease lets a repeat of a turn only add to the lease: the router may be acting
// on either answer.
func storeLease(ctx context.Context, tx *sql.Tx, b id, req *tokensv1.SyncRequest, amount, reserved int64, now time.Time) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO budget_leases AS old (scope, name, period, unit, spool_id, turn, amount, reserved, expires)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (scope, name, period, unit, spool_id) DO UPDATE SET
			turn = excluded.turn, amount = excluded.amount, reserved = excluded.reserved, expires = excluded.expires
		WHERE old.turn < excluded.turn OR old.amount < excluded.amount`,
		b.with(req.SpoolId, req.Turn, amount, reserved, now.Add(leaseTime).UnixNano())...)
	return err
}

// marksReached goes by what was charged, since an expired lease may yet come back
// unspent. A limit of zero is a switch, which nobody needs to hear about each day.
func marksReached(c *tokensv1.Claim, charged int64) []int32 {
	switch {
	case c.Limit == 0:
		return nil
	case c.Exhausted || charged >= c.Limit:
		return []int32{70, 100}
	case float64(charged)*10 >= float64(c.Limit)*7:
		return []int32{70}
	}
	return nil
}

// isNews reports whether this router should pass a mark on: nobody has been told,
// or it was, in an answer that never arrived.
func isNews(ctx context.Context, tx *sql.Tx, b id, req *tokensv1.SyncRequest, limit int64, percent int32) (bool, error) {
	changed, err := database.Change(ctx, tx, `
		INSERT INTO budget_notices AS old (scope, name, period, unit, size, percent, spool_id, turn)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (scope, name, period, unit, size, percent) DO UPDATE SET turn = excluded.turn
		WHERE old.spool_id = excluded.spool_id AND old.turn > $9`,
		b.with(limit, percent, req.SpoolId, req.Turn, req.AnsweredTurn)...)
	return changed > 0, err
}
