package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/signalbox-router/signalbox/internal/calendar"
	"github.com/signalbox-router/signalbox/internal/database"
)

const (
	// foldSize is about how many attempts are worth rewriting a day's tally for. A
	// transaction takes up to twice that, and holds routers up for some milliseconds.
	foldSize  = 8192
	blockSize = 2048
)

var errEnough = errors.New("enough for one transaction")

// Fold moves the inbox into the tree. It changes the answer to no query.
func (l *Ledger) Fold(ctx context.Context) error {
	for more := true; more; {
		err := l.db.Write(ctx, func(tx *sql.Tx) (err error) {
			l.unfolded.Store(0)
			more, err = l.foldSome(ctx, tx)
			return err
		})
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// foldSome fails with [sql.ErrNoRows] if the inbox is empty, having written nothing.
func (l *Ledger) foldSome(ctx context.Context, tx *sql.Tx) (more bool, err error) {
	f := folding{zone: l.zone, open: make(map[int64]*draft)}
	err = tx.QueryRowContext(ctx,
		`UPDATE ledger_folds SET folds = folds + 1 WHERE EXISTS (SELECT 1 FROM ledger_inbox) RETURNING folds`).Scan(&f.number)
	if err != nil {
		return false, err
	}
	taken := make(map[string]int64)
	err = database.Each(ctx, tx, func(rows *sql.Rows) error {
		if f.size >= 2*foldSize {
			return errEnough
		}
		var spoolID string
		var place int64
		var packed sql.RawBytes
		if err := rows.Scan(&spoolID, &place, &packed); err != nil {
			return err
		}
		taken[spoolID] = place
		return expand(packed, func(plain []byte) error { return eachAttempt(plain, f.add) })
	}, `SELECT spool_id, place, attempts FROM ledger_inbox ORDER BY spool_id, place`)
	if more = errors.Is(err, errEnough); err != nil && !more {
		return false, err
	}
	for spoolID, place := range taken {
		if _, err := tx.ExecContext(ctx, `DELETE FROM ledger_inbox WHERE spool_id = $1 AND place <= $2`, spoolID, place); err != nil {
			return false, err
		}
	}
	return more, f.store(ctx, tx)
}

// A draft is a node that is being made, or what is to be added to one.
type draft struct {
	node
	parent *draft
	tally  tally
	// A block's attempts are plain until it is sealed.
	plain, attempts []byte
}

// seal returns the buffer that the block no longer needs.
func (d *draft) seal() (spare []byte) {
	d.attempts, spare, d.plain = compress(d.plain), d.plain[:0], nil
	return spare
}

func newDraft(name string, parent *draft) *draft {
	return &draft{node: node{name: name, first: math.MaxInt64, last: math.MinInt64}, parent: parent, tally: make(tally)}
}

// A folding sorts attempts into new blocks.
type folding struct {
	zone   *time.Location
	number int64
	size   int
	// open holds the newest block of each hour, by the hour's start.
	open            map[int64]*draft
	blocks, rollups []*draft
}

func (f *folding) add(attempt []byte, e *Entry) {
	hour := calendar.Hour.Of(time.Unix(0, e.time).In(f.zone))
	b := f.open[hour.Start.Unix()]
	if b == nil || b.size == blockSize {
		var spare []byte
		if b != nil {
			spare = b.seal()
		}
		parent := f.rollup(hour.String(), f.rollup(calendar.Day.Of(hour.Start).String(), nil))
		b = newDraft(fmt.Sprintf("%d.%d", f.number, len(f.blocks)), parent)
		b.isBlock, b.plain = true, spare
		f.open[hour.Start.Unix()], f.blocks = b, append(f.blocks, b)
	}
	b.cover(node{first: e.time, last: e.time, size: 1})
	b.tally.add(e.series, &e.Sums)
	b.plain, b.requests = protowire.AppendBytes(b.plain, attempt), appendRequestHash(b.requests, e.requestID)
	f.size++
}

func (f *folding) rollup(name string, parent *draft) *draft {
	for _, d := range f.rollups {
		if d.name == name {
			return d
		}
	}
	d := newDraft(name, parent)
	f.rollups = append(f.rollups, d)
	return d
}

func (f *folding) store(ctx context.Context, tx *sql.Tx) error {
	for _, b := range f.open {
		b.seal()
	}
	for _, b := range f.blocks {
		for d := b.parent; d != nil; d = d.parent {
			d.cover(b.node)
			for series, sums := range b.tally {
				d.tally.add([]byte(series), sums)
			}
		}
		if err := b.write(ctx, tx); err != nil {
			return err
		}
	}
	for _, d := range f.rollups {
		if err := d.merge(ctx, tx); err != nil {
			return err
		}
	}
	return nil
}

// merge adds the draft to the stored node of its name.
func (d *draft) merge(ctx context.Context, tx *sql.Tx) error {
	err := database.Each(ctx, tx, func(rows *sql.Rows) error {
		var stored node
		var packed sql.RawBytes
		if err := rows.Scan(&stored.first, &stored.last, &stored.size, &packed); err != nil {
			return err
		}
		d.cover(stored)
		return expand(packed, func(plain []byte) error { return eachSeries(plain, d.tally.add) })
	}, `SELECT first_time, last_time, size, tally FROM ledger_nodes WHERE name = $1`, d.name)
	if err != nil {
		return err
	}
	return d.write(ctx, tx)
}

func (d *draft) write(ctx context.Context, tx *sql.Tx) error {
	var parent string
	if d.parent != nil {
		parent = d.parent.name
	}
	_, err := tx.ExecContext(ctx, `
		INSERT INTO ledger_nodes (name, parent, first_time, last_time, size, is_block, requests, tally, attempts)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (name) DO UPDATE SET
			first_time = excluded.first_time, last_time = excluded.last_time, size = excluded.size, tally = excluded.tally`,
		d.name, parent, d.first, d.last, d.size, d.isBlock, d.requests, d.tally.pack(), d.attempts)
	return err
}
