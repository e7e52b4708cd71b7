// Package ledger stores every attempt, and adds them up.
//
// An SQL row for each attempt would cost more than routing it does. So a batch lands
// in an inbox as one packed value, and is later folded into a tree: days, their hours,
// and blocks of attempts, each with the tally of what lies under it. A query takes the
// highest nodes that fit and the inbox, in one snapshot, so it is exact at any moment.
// Retention removes blocks only.
package ledger

import (
	"context"
	"database/sql"
	"embed"
	"sync/atomic"
	"time"

	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
)

//go:embed migrations
var migrations embed.FS

// Schema is this package's tables.
var Schema = database.Schema{Name: "ledger", Migrations: migrations}

// A Ledger is safe for concurrent use, also beside others on the same database.
type Ledger struct {
	db            *database.DB
	zone          *time.Location
	retentionDays atomic.Int64
	// unfolded counts what this replica has put in the inbox since it last folded.
	unfolded atomic.Int64
	due      background.Bell
}

// New returns the ledger in a database that has [Schema].
func New(db *database.DB, cfg *config.Config) *Ledger {
	l := &Ledger{db: db, zone: cfg.Budgets.Timezone.Location(), due: background.NewBell()}
	l.Retain(cfg.Ledger.RetentionDays)
	return l
}

// Retain sets how long single attempts are kept.
func (l *Ledger) Retain(days int) { l.retentionDays.Store(int64(days)) }

// Append adds serialized attempts, each of which [Entry.Read] has accepted. The
// place is that of the last, and must grow with each call for a spool.
func (l *Ledger) Append(ctx context.Context, tx *sql.Tx, spoolID string, place int64, attempts [][]byte) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO ledger_inbox (spool_id, place, attempts) VALUES ($1, $2, $3)`,
		spoolID, place, packAttempts(attempts))
	if err == nil && l.unfolded.Add(int64(len(attempts))) >= foldSize {
		l.due.Ring()
	}
	return err
}

// Due says when enough has been appended to be worth a [Ledger.Fold].
func (l *Ledger) Due() <-chan struct{} { return l.due }

// oldest returns the time of the oldest attempt that is still kept.
func (l *Ledger) oldest() int64 {
	const forever = 200 * 365
	return nanos(time.Now().UTC().AddDate(0, 0, -int(min(l.retentionDays.Load(), forever))))
}

// Prune removes the blocks that are past retention, a few at a time so that routers
// are not kept waiting. Their space is used again.
func (l *Ledger) Prune(ctx context.Context) error {
	const few = 64
	for removed := int64(few); removed == few; {
		err := l.db.Write(ctx, func(tx *sql.Tx) (err error) {
			removed, err = database.Change(ctx, tx, `DELETE FROM ledger_nodes WHERE name IN
				(SELECT name FROM ledger_nodes WHERE is_block AND last_time < $1 LIMIT $2)`, l.oldest(), few)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
