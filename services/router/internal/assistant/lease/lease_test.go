package lease_test

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/lease"
)

func keeper(t *testing.T, db *database.DB, router string) *lease.Keeper {
	t.Helper()
	k, err := lease.Open(t.Context(), db, router)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func take(t *testing.T, k *lease.Keeper, names ...string) *lease.Lease {
	t.Helper()
	l, err := k.Take(t.Context(), names...)
	if err != nil {
		t.Error(err)
	}
	return l
}

func TestRoutersThatRaceGetALeaseEach(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		var taken sync.Map
		var all sync.WaitGroup
		var n atomic.Int32
		for _, router := range []string{"a", "b"} {
			k := keeper(t, databasetest.Open(t, storage, lease.Schema), router)
			for range 4 {
				all.Go(func() {
					if l := take(t, k, "x", "y", "z"); l != nil {
						if _, twice := taken.LoadOrStore(l.Name, true); !twice {
							n.Add(1)
						} else {
							t.Errorf("%s was taken twice", l.Name)
						}
					}
				})
			}
		}
		if all.Wait(); n.Load() != 3 {
			t.Errorf("%d of 3 leases were taken", n.Load())
		}
	})
}

func TestALeaseLastsWhileItsHolderDoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := databasetest.Open(t, databasetest.SQLite(t), lease.Schema)
		a, b := keeper(t, db, "a"), keeper(t, db, "b")
		_ = take(t, a, "work").Hold(t.Context(), func(ctx context.Context) error {
			if time.Sleep(4 * lease.Term); take(t, b, "work") != nil || ctx.Err() != nil {
				t.Error("a lease that is held was lost")
			}
			return nil
		})

		frozen := take(t, a, "work")
		if time.Sleep(lease.Term); take(t, b, "work") != nil {
			t.Error("a lease was taken within its term")
		}
		if time.Sleep(time.Millisecond); take(t, b, "work") == nil {
			t.Error("a lease outlasted its term")
		}
		if err := db.Write(t.Context(), func(tx *sql.Tx) error { return frozen.Confirm(t.Context(), tx) }); !errors.Is(err, lease.ErrLost) {
			t.Errorf("the old holder's write: %v", err)
		}
		_ = frozen.Hold(t.Context(), func(ctx context.Context) error { <-ctx.Done(); return nil })
		if take(t, keeper(t, db, "a"), "work") != nil || take(t, keeper(t, db, "b"), "work") == nil {
			t.Error("only the router that holds a lease may end it by starting again")
		}
	})
}

func TestWorkStopsBeforeALeaseThatCannotBeRenewedEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := databasetest.Open(t, databasetest.SQLite(t), lease.Schema)
		l, began := take(t, keeper(t, db, "a"), "work"), time.Now()
		db.Close()
		_ = l.Hold(t.Context(), func(ctx context.Context) error { <-ctx.Done(); return nil })
		if lasted := time.Since(began); lasted >= lease.Term || lasted < lease.Term/2 {
			t.Errorf("the work went on for %v", lasted)
		}
	})
}

func TestAPieceThatPanicsIsTriedAgainAfterAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := keeper(t, databasetest.Open(t, databasetest.SQLite(t), lease.Schema), "a")
		ctx, stop := context.WithTimeout(t.Context(), 2500*time.Millisecond)
		defer stop()
		var tries atomic.Int32
		k.Share(ctx, slog.New(slog.DiscardHandler), lease.Queue{
			Bell: background.NewBell(),
			Find: func(context.Context, int) ([]string, error) { return []string{"work"}, nil },
			Do:   func(context.Context, *lease.Lease) error { panic(tries.Add(1)) },
		})
		if tries.Load() != 3 {
			t.Errorf("%d tries in 2.5 s, want 3", tries.Load())
		}
	})
}
