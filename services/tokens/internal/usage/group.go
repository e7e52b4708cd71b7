package usage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/signalbox-router/signalbox/internal/calendar"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger"
)

// labelNames lists what rows can be grouped by besides time, in the order of sorting.
var labelNames = [...]string{"provider", "model", "key", "intent"}

var units = map[string]calendar.Unit{"minute": calendar.Minute, "hour": calendar.Hour, "day": calendar.Day, "month": calendar.Month}

type labels [len(labelNames)]string

// A grouping says which labels, and which unit of time, tell rows apart.
type grouping struct {
	by   [len(labelNames)]bool
	unit calendar.Unit
}

func parseGrouping(values []string) (g grouping, err error) {
	words := strings.FieldsFunc(strings.ToLower(strings.Join(values, ",")), func(r rune) bool { return r == ',' || r == ' ' })
	if len(words) == 0 {
		words = []string{"provider", "model"}
	}
	for _, word := range words {
		i, unit := slices.Index(labelNames[:], word), units[word]
		switch {
		case i >= 0:
			g.by[i] = true
		case unit == 0:
			known := append(slices.Sorted(maps.Keys(units)), labelNames[:]...)
			return g, status.Errorf(codes.InvalidArgument, "group_by: %q is not known; %s", word, config.Suggest(word, known))
		case g.unit != 0 && g.unit != unit:
			return g, status.Error(codes.InvalidArgument, "group_by: name only one of minute, hour, day and month")
		default:
			g.unit = unit
		}
	}
	return g, nil
}

func (g grouping) labels(s *ledger.Series) labels {
	l := labels{s.Provider, s.Model, s.Key}
	if intent := s.Facts.GetIntent(); intent != 0 {
		l[3] = intent.String()
	}
	for i, by := range g.by {
		if !by {
			l[i] = ""
		}
	}
	return l
}

// A group names a row.
type group struct {
	Period int64
	Labels labels
}

func (g *group) compare(other *group) int {
	if g.Period != other.Period {
		return cmp.Compare(g.Period, other.Period)
	}
	return slices.Compare(g.Labels[:], other.Labels[:])
}

type row struct {
	group
	sums ledger.Sums
}

// A window sums the first rows after some group. Its memory is in proportion to its
// size, however many rows the whole report has.
type window struct {
	size int
	// Only groups between these two are kept. Nil is no bound.
	after, before *group
	rows          map[group]*row
}

// row returns the row of a group, or nil if that is outside the window.
func (w *window) row(g group) *row {
	if w.after != nil && g.compare(w.after) <= 0 || w.before != nil && g.compare(w.before) >= 0 {
		return nil
	}
	r := w.rows[g]
	if r == nil {
		r = &row{group: g}
		if w.rows[g] = r; len(w.rows) > 2*w.size {
			w.first()
		}
	}
	return r
}

// first returns the rows that fit, in order, and gives up the rest for good.
func (w *window) first() []*row {
	rows := slices.SortedFunc(maps.Values(w.rows), func(a, b *row) int { return a.compare(&b.group) })
	if len(rows) <= w.size {
		return rows
	}
	w.before = &rows[w.size].group
	for _, r := range rows[w.size:] {
		delete(w.rows, r.group)
	}
	return rows[:w.size]
}
