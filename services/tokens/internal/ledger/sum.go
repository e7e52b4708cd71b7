package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/signalbox-router/signalbox/internal/calendar"
)

// An Adder is lent parts of a sum. A period is named by its start, in Unix seconds.
// It may get the same period and series many times; a series keeps its pointer.
type Adder func(period int64, s *Series, sums *Sums)

// Sum adds up the picked attempts by period and series.
//
// It is exact, except that an hour whose attempts are past retention cannot be
// divided, and counts as of its first attempt.
func (l *Ledger) Sum(ctx context.Context, f Filter, by calendar.Unit, add Adder) error {
	return l.view(ctx, f, func(v *view) error {
		s := summing{view: v, zone: l.zone, by: by, add: add}
		days, err := v.children(ctx, node{}, false)
		if err != nil {
			return err
		}
		if err := s.nodes(ctx, days); err != nil {
			return err
		}
		return v.inbox(ctx, s.attempt)
	})
}

type summing struct {
	*view
	zone *time.Location
	by   calendar.Unit
	add  Adder
}

func (s *summing) period(t int64) int64 { return s.by.Of(time.Unix(0, t).In(s.zone)).Start.Unix() }

func (s *summing) attempt(_ []byte, e *Entry, series *Series) {
	s.add(s.period(e.time), series, &e.Sums)
}

func (s *summing) nodes(ctx context.Context, nodes []node) error {
	for _, n := range slices.Backward(nodes) {
		if err := s.node(ctx, n); err != nil {
			return err
		}
	}
	return nil
}

func (s *summing) node(ctx context.Context, n node) error {
	switch {
	case !s.overlaps(n):
		return nil
	case s.holds(n.first) && s.holds(n.last) && s.period(n.first) == s.period(n.last):
		return s.whole(ctx, n)
	case n.isBlock:
		return s.block(ctx, n, s.attempt)
	}
	children, err := s.children(ctx, n, false)
	if err != nil {
		return err
	}
	var kept int64
	for _, child := range children {
		kept += child.size
	}
	switch {
	case kept == n.size:
		return s.nodes(ctx, children)
	case s.holds(n.first):
		return s.whole(ctx, n)
	}
	return nil
}

func (s *summing) whole(ctx context.Context, n node) error {
	period := s.period(n.first)
	return s.tally(ctx, n, func(series *Series, sums *Sums) { s.add(period, series, sums) })
}
