package ledger

import (
	"database/sql"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/calendar"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger/ledgertest"
)

// A fixture is a ledger, and a plain list of what it was given.
type fixture struct {
	*Ledger
	t     *testing.T
	given []*tokensv1.Attempt
}

func open(t *testing.T, storage config.Storage, policy string) *fixture {
	db := databasetest.Open(t, storage, Schema)
	return &fixture{Ledger: New(db, ledgertest.Config(t, policy)), t: t}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) append(spoolID string, attempts ...*tokensv1.Attempt) {
	f.given = append(f.given, attempts...)
	must(f.t, f.db.Write(f.t.Context(), func(tx *sql.Tx) error {
		return f.Append(f.t.Context(), tx, spoolID, int64(len(f.given)), ledgertest.Marshal(f.t, attempts...))
	}))
}

// scatter appends attempts in no order of time, and folds now and then.
func (f *fixture) scatter(r *rand.Rand, batches int, at func() time.Time) {
	for range batches {
		attempts := make([]*tokensv1.Attempt, 1+r.IntN(60))
		for i := range attempts {
			attempts[i] = ledgertest.Varied(r, at(), 3)
		}
		f.append(fmt.Sprint("spool", r.IntN(3)), attempts...)
		if r.IntN(4) == 0 {
			must(f.t, f.Fold(f.t.Context()))
		}
	}
}

func (f *fixture) picked(filter Filter) []*tokensv1.Attempt {
	return slices.DeleteFunc(slices.Clone(f.given), func(a *tokensv1.Attempt) bool {
		at := a.Time.AsTime()
		return at.Before(filter.Since) || !filter.Until.IsZero() && !at.Before(filter.Until) || filter.Match != nil && !filter.Match(a)
	})
}

func (f *fixture) checkSum(filter Filter, by calendar.Unit) {
	f.t.Helper()
	into := func(m map[string]Sums) Adder {
		return func(period int64, s *Series, sums *Sums) {
			cell := fmt.Sprint(period, s.Key, s.Model, s.Facts.GetIntent())
			total := m[cell]
			total.Add(sums)
			m[cell] = total
		}
	}
	got, want := make(map[string]Sums), make(map[string]Sums)
	must(f.t, f.Sum(f.t.Context(), filter, by, into(got)))
	for _, a := range f.picked(filter) {
		into(want)(by.Of(a.Time.AsTime().In(f.zone)).Start.Unix(), a, new(sumsOf(a)))
	}
	if !maps.Equal(got, want) {
		f.t.Fatalf("from %v to %v by unit %d: the %d sums differ from the %d expected", filter.Since, filter.Until, by, len(got), len(want))
	}
}

func (f *fixture) total(filter Filter) (attempts int64) {
	must(f.t, f.Sum(f.t.Context(), filter, 0, func(_ int64, _ *Series, sums *Sums) { attempts += sums[Attempts] }))
	return attempts
}

func randomFilter(r *rand.Rand, at func() time.Time) (f Filter) {
	if r.IntN(4) > 0 {
		f.Since = at()
	}
	if r.IntN(4) > 0 {
		f.Until = at()
	}
	if r.IntN(2) > 0 {
		f.Match = func(s *Series) bool { return s.Key == "key1" }
	}
	return f
}

func TestSumsAreExactForAnySpanZoneAndFolding(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		r := rand.New(rand.NewPCG(2, 2))
		// A month and summer time both end here. Whole minutes put attempts on the bounds.
		start := time.Date(2026, 10, 31, 0, 0, 0, 0, time.UTC)
		at := func() time.Time { return start.Add(time.Duration(r.IntN(40*60)) * time.Minute) }
		var given []*tokensv1.Attempt
		// The zone is changed under the same data.
		for _, zone := range []string{"America/New_York", "Asia/Kathmandu", "UTC"} {
			f := open(t, storage, "budgets: {timezone: "+zone+"}")
			f.given = given
			f.scatter(r, 12, at)
			for range 20 {
				f.checkSum(randomFilter(r, at), calendar.Unit(r.IntN(4)))
			}
			given = f.given
		}
	})
}

func TestPagesListEachAttemptOnceWhileFolding(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		r := rand.New(rand.NewPCG(3, 3))
		now := time.Now()
		at := func() time.Time { return now.Add(-time.Duration(r.IntN(200)) * 11 * time.Minute) }
		f := open(t, storage, "{}")
		for range 8 {
			f.scatter(r, 3, at)
			filter, page := randomFilter(r, at), Page{Size: 1 + r.IntN(40)}
			var got, want []string
			for previous := now; ; {
				attempts, next, err := f.List(t.Context(), filter, page)
				must(t, err)
				for _, a := range attempts {
					if a.Time.AsTime().After(previous) {
						t.Fatalf("%v is listed after %v", a.Time.AsTime(), previous)
					}
					got, previous = append(got, a.RequestId), a.Time.AsTime()
				}
				if page.After = next; next == nil {
					break
				} else if len(attempts) != page.Size {
					t.Fatalf("a page of %d has %d attempts, and is not the last", page.Size, len(attempts))
				}
				must(t, f.Fold(t.Context()))
			}
			for _, a := range f.picked(filter) {
				want = append(want, a.RequestId)
			}
			if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
				t.Fatalf("listed %d attempts, which are not the %d expected", len(got), len(want))
			}
		}
		for _, a := range f.given[:20] {
			got, _, err := f.List(t.Context(), Filter{}, Page{RequestID: a.RequestId, Size: 5})
			if err != nil || len(got) != 1 || got[0].RequestId != a.RequestId {
				t.Fatalf("looking up %s gave %v, %v", a.RequestId, got, err)
			}
		}
	})
}

func TestBacklogIsFoldedOnceByRacingReplicas(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		r := rand.New(rand.NewPCG(4, 4))
		now := time.Now()
		f := open(t, storage, "{}")
		for i := range 20 {
			attempts := make([]*tokensv1.Attempt, 1000)
			for j := range attempts {
				attempts[j] = ledgertest.Attempt(r, now, 2)
			}
			f.append(fmt.Sprint("spool", i%2), attempts...)
		}
		select {
		case <-f.Due():
		default:
			t.Error("no fold is due")
		}
		var folds sync.WaitGroup
		for _, replica := range []*fixture{f, open(t, storage, "{}")} {
			folds.Go(func() {
				if err := replica.Fold(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}
		if got := f.total(Filter{}); got != 20_000 {
			t.Errorf("during the fold there are %d attempts, want 20000", got)
		}
		folds.Wait()
		f.checkSum(Filter{}, calendar.Hour)
		if left := f.rows("ledger_inbox"); left != 0 {
			t.Errorf("%d batches are left in the inbox", left)
		}
	})
}

func (f *fixture) rows(from string) (n int) {
	must(f.t, f.db.Read(f.t.Context(), func(tx *sql.Tx) error { return tx.QueryRow("SELECT count(*) FROM " + from).Scan(&n) }))
	return n
}

func TestRetentionRemovesAttemptsAndKeepsTotals(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		r := rand.New(rand.NewPCG(5, 5))
		f := open(t, storage, "ledger: {retention_days: 7}")
		old := calendar.Hour.Of(time.Now().UTC().AddDate(0, 0, -20)).Start
		var attempts []*tokensv1.Attempt
		for i := range 200 {
			attempts = append(attempts, ledgertest.Attempt(r, old.Add(time.Duration(i)*30*time.Minute), 2))
		}
		f.append("spool", append(attempts, ledgertest.Attempt(r, time.Now().AddDate(0, 0, -6), 2))...)
		must(t, f.Fold(t.Context()))
		must(t, f.Prune(t.Context()))

		if blocks := f.rows("ledger_nodes WHERE is_block"); blocks != 1 {
			t.Errorf("%d blocks are kept, want 1", blocks)
		}
		if listed, _, err := f.List(t.Context(), Filter{}, Page{Size: 10}); err != nil || len(listed) != 1 {
			t.Errorf("listed %d attempts (%v), want 1", len(listed), err)
		}
		f.checkSum(Filter{Since: old.Add(5 * time.Hour)}, calendar.Hour)
		cut := old.Add(10 * time.Minute)
		if before, after := f.total(Filter{Until: cut}), f.total(Filter{Since: cut}); before != 2 || after != 199 {
			t.Errorf("an old hour was split into %d and %d, want 2 and 199", before, after)
		}
	})
}
