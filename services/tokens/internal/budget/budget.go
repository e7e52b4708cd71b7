// Package budget keeps what each provider and key has spent, and leases what is left.
//
// Nothing is granted unless it fits in the limit beside all that has been charged and
// all that is leased. A lease is never taken back, because its router may have spent
// it: once expired it counts as spent, until that router's spool settles it. So no
// crash, pause or wrong clock can refill a budget. All of this is in the database.
package budget

import (
	"context"
	"database/sql"
	"embed"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/database"
)

//go:embed migrations
var migrations embed.FS

// Schema is this package's tables.
var Schema = database.Schema{Name: "budget", Migrations: migrations}

// An id names one budget in one period, which is a day's name or a month's.
type id struct {
	scope        tokensv1.BudgetScope
	name, period string
	unit         tokensv1.BudgetUnit
}

// with returns a query's arguments: the id as $1 to $4, and then the rest.
func (b id) with(rest ...any) []any {
	return append([]any{int32(b.scope), b.name, b.period, int32(b.unit)}, rest...)
}

// A standing is a budget's use.
type standing struct {
	charged int64
	// leased is in live leases, reserved is part of that, and unsettled is in expired ones.
	leased, reserved, unsettled int64
}

// readStanding leaves out the lease of one spool.
func readStanding(ctx context.Context, tx *sql.Tx, b id, exceptSpool string, now time.Time) (s standing, err error) {
	column := "tokens"
	if b.unit == tokensv1.BudgetUnit_BUDGET_UNIT_USD {
		column = "nano_usd"
	}
	first, last := b.period, b.period
	if len(b.period) < len(time.DateOnly) {
		first, last = b.period+"-01", b.period+"-31"
	}
	err = tx.QueryRowContext(ctx, `
		SELECT (SELECT coalesce(sum(`+column+`), 0) FROM budget_spend WHERE scope = $1 AND name = $2 AND day BETWEEN $5 AND $6),
			coalesce(sum(amount) FILTER (WHERE expires > $7), 0),
			coalesce(sum(reserved) FILTER (WHERE expires > $7), 0),
			coalesce(sum(amount) FILTER (WHERE expires <= $7), 0)
		FROM budget_leases WHERE scope = $1 AND name = $2 AND period = $3 AND unit = $4 AND spool_id <> $8`,
		b.with(first, last, now.UnixNano(), exceptSpool)...).Scan(&s.charged, &s.leased, &s.reserved, &s.unsettled)
	return s, err
}

// Prune forgets the periods that ended more than a month ago.
func Prune(ctx context.Context, db *database.DB) error {
	// No day of an earlier month sorts after this month's name, in any collation.
	month := time.Now().UTC().AddDate(0, 0, -62).Format("2006-01")
	return db.Write(ctx, func(tx *sql.Tx) error {
		for _, query := range []string{
			`DELETE FROM budget_spend WHERE day < $1`,
			`DELETE FROM budget_leases WHERE period < $1`,
			`DELETE FROM budget_notices WHERE period < $1`,
		} {
			if _, err := tx.ExecContext(ctx, query, month); err != nil {
				return err
			}
		}
		return nil
	})
}
