package database_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
)

type write = func(context.Context, *sql.Tx) error

// inOneGroup runs writes behind a leader, until they have all shared its transaction.
// The leader's caller leaves once its own write is made.
func inOneGroup(t *testing.T, storage config.Storage, writes ...write) (*database.DB, []error) {
	t.Helper()
	db := databasetest.Open(t, storage, counter)
	for pause := 10 * time.Millisecond; ; pause *= 2 {
		must(t, db.Write(t.Context(), func(tx *sql.Tx) error { _, err := tx.Exec(`UPDATE counter SET n = 0`); return err }))
		var all sync.WaitGroup
		var strays atomic.Int32
		errs := make([]error, 1+len(writes))
		own, leave := context.WithCancel(t.Context())
		func() {
			defer func() {
				if p := recover(); p != nil {
					errs[0] = fmt.Errorf("%v", p)
				}
			}()
			errs[0] = db.WriteTogether(own, func(_ context.Context, leaders *sql.Tx) error {
				for i, do := range writes {
					all.Go(func() {
						errs[1+i] = db.WriteTogether(t.Context(), func(ctx context.Context, tx *sql.Tx) error {
							if leave(); tx != leaders {
								strays.Add(1)
								return nil
							}
							return do(ctx, tx)
						})
					})
					time.Sleep(pause)
				}
				return increment(leaders)
			})
		}()
		all.Wait()
		if leave(); strays.Load() == 0 {
			return db, errs
		}
	}
}

func add(_ context.Context, tx *sql.Tx) error { return increment(tx) }

func TestAFailedWriteIsUndoneAloneInItsGroup(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		failure := errors.New("changed my mind")
		db, errs := inOneGroup(t, storage,
			add,
			func(_ context.Context, tx *sql.Tx) error { return errors.Join(increment(tx), failure) },
			func(ctx context.Context, tx *sql.Tx) error {
				_, err := tx.ExecContext(ctx, `UPDATE counter SET n = NULL`)
				return err
			},
			add)
		if errs[0] != nil || errs[1] != nil || !errors.Is(errs[2], failure) || errs[3] == nil || errs[4] != nil {
			t.Errorf("got %v, want only the third and fourth to fail", errs)
		}
		wantCount(t, db, 3)
	})
}

func TestNoWriteSucceedsInAGroupThatIsNotCommitted(t *testing.T) {
	for name, spoil := range map[string]write{
		"a panic":    func(context.Context, *sql.Tx) error { panic("a fault") },
		"a rollback": func(_ context.Context, tx *sql.Tx) error { return tx.Rollback() },
	} {
		t.Run(name, func(t *testing.T) {
			databasetest.Both(t, func(t *testing.T, storage config.Storage) {
				db, errs := inOneGroup(t, storage, add, spoil)
				for i, err := range errs {
					if err == nil {
						t.Errorf("write %d was reported as made", i)
					}
				}
				must(t, db.WriteTogether(t.Context(), add))
				wantCount(t, db, 1)
			})
		})
	}
}

func TestWritesTogetherAreCountedAsTheyAreReported(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		replicas := []*database.DB{databasetest.Open(t, storage, counter), databasetest.Open(t, storage, counter)}
		var all sync.WaitGroup
		var made atomic.Int32
		for i := range 400 {
			all.Go(func() {
				ctx, leave := context.WithCancel(t.Context())
				defer leave()
				err := replicas[i%2].WriteTogether(ctx, func(_ context.Context, tx *sql.Tx) error {
					if err := increment(tx); err != nil || i%7 == 0 {
						return errors.Join(err, sql.ErrNoRows)
					}
					if i%5 == 0 {
						leave()
					}
					return nil
				})
				if err == nil {
					made.Add(1)
				} else if i%7 != 0 && i%5 != 0 {
					t.Errorf("write %d failed for another's sake: %v", i, err)
				}
			})
		}
		all.Wait()
		wantCount(t, replicas[0], int(made.Load()))
	})
}
