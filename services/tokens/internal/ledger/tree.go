package ledger

import (
	"context"
	"database/sql"
	"math"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/signalbox-router/signalbox/internal/database"
)

// The bounds of what Unix nanoseconds can hold.
var earliest, latest = time.Unix(0, math.MinInt64), time.Unix(0, math.MaxInt64)

func nanos(t time.Time) int64 {
	switch {
	case t.Before(earliest):
		return math.MinInt64
	case t.After(latest):
		return math.MaxInt64
	}
	return t.UnixNano()
}

// A Filter picks attempts.
type Filter struct {
	// Since is included and Until is not. Zero is no bound.
	Since, Until time.Time
	// Match is asked once about each series. Nil picks all.
	Match func(*Series) bool
}

// A node is a day, an hour or a block.
type node struct {
	name string
	// first and last are the times of the attempts at its two ends.
	first, last int64
	size        int64
	isBlock     bool
	requests    []byte
}

func (n *node) cover(other node) {
	n.first, n.last, n.size = min(n.first, other.first), max(n.last, other.last), n.size+other.size
}

// A view reads what a filter picks from one snapshot.
type view struct {
	tx           *sql.Tx
	since, until int64
	match        func(*Series) bool
	// known holds each series seen so far; nil for one that is not picked.
	known map[string]*Series
	err   error
}

func (l *Ledger) view(ctx context.Context, f Filter, read func(*view) error) error {
	v := &view{since: nanos(f.Since), until: math.MaxInt64, match: f.Match, known: make(map[string]*Series)}
	if !f.Until.IsZero() {
		v.until = nanos(f.Until)
	}
	return l.db.Read(ctx, func(tx *sql.Tx) error {
		v.tx = tx
		if err := read(v); err != nil {
			return err
		}
		return v.err
	})
}

func (v *view) holds(t int64) bool   { return v.since <= t && t < v.until }
func (v *view) overlaps(n node) bool { return v.since <= n.last && n.first < v.until }

// pick returns the same pointer for the same series, or nil if it is not picked.
func (v *view) pick(serialized []byte) *Series {
	s, seen := v.known[string(serialized)]
	if seen {
		return s
	}
	s = new(Series)
	if proto.Unmarshal(serialized, s) != nil {
		v.err = errCorrupt
	}
	if v.match != nil && !v.match(s) {
		s = nil
	}
	v.known[string(serialized)] = s
	return s
}

// children lists the nodes under one, newest first. The days are under the zero node.
func (v *view) children(ctx context.Context, parent node, withRequests bool) ([]node, error) {
	var nodes []node
	err := database.Each(ctx, v.tx, func(rows *sql.Rows) error {
		var n node
		err := rows.Scan(&n.name, &n.first, &n.last, &n.size, &n.isBlock, &n.requests)
		nodes = append(nodes, n)
		return err
	}, `SELECT name, first_time, last_time, size, is_block, CASE WHEN $2 THEN requests END
		FROM ledger_nodes WHERE parent = $1 ORDER BY last_time DESC`, parent.name, withRequests)
	return nodes, err
}

// tally visits the picked series of a node, whatever their times.
func (v *view) tally(ctx context.Context, n node, visit func(*Series, *Sums)) error {
	return v.each(ctx, func(plain []byte) error {
		return eachSeries(plain, func(series []byte, sums *Sums) {
			if s := v.pick(series); s != nil {
				visit(s, sums)
			}
		})
	}, `SELECT tally FROM ledger_nodes WHERE name = $1`, n.name)
}

// A visitor is lent each picked attempt.
type visitor func(attempt []byte, e *Entry, s *Series)

func (v *view) block(ctx context.Context, n node, visit visitor) error {
	return v.each(ctx, v.picked(visit), `SELECT attempts FROM ledger_nodes WHERE name = $1`, n.name)
}

func (v *view) inbox(ctx context.Context, visit visitor) error {
	return v.each(ctx, v.picked(visit), `SELECT attempts FROM ledger_inbox`)
}

func (v *view) picked(visit visitor) func(plain []byte) error {
	return func(plain []byte) error {
		return eachAttempt(plain, func(attempt []byte, e *Entry) {
			if s := v.pick(e.series); s != nil && v.holds(e.time) {
				visit(attempt, e, s)
			}
		})
	}
}

// each lends read the plain form of each value that a query returns.
func (v *view) each(ctx context.Context, read func(plain []byte) error, query string, args ...any) error {
	return database.Each(ctx, v.tx, func(rows *sql.Rows) error {
		var packed sql.RawBytes
		if err := rows.Scan(&packed); err != nil {
			return err
		}
		return expand(packed, read)
	}, query, args...)
}
