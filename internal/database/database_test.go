package database_test

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
)

// schema has one migration for each script.
func schema(name string, scripts ...string) database.Schema {
	files := fstest.MapFS{}
	for i, script := range scripts {
		files[fmt.Sprintf("migrations/%03d_step.sql", i+1)] = &fstest.MapFile{Data: []byte(script)}
	}
	return database.Schema{Name: name, Migrations: files}
}

const counterTable = `CREATE TABLE counter (n BIGINT NOT NULL); INSERT INTO counter VALUES (0);`

var counter = schema("counter", counterTable)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// increment loses updates unless writers take turns.
func increment(tx *sql.Tx) error {
	var n int
	if err := tx.QueryRow(`SELECT n FROM counter`).Scan(&n); err != nil {
		return err
	}
	_, err := tx.Exec(`UPDATE counter SET n = $1`, n+1)
	return err
}

func column[T any](t *testing.T, db *database.DB, query string) (values []T) {
	t.Helper()
	must(t, db.Read(t.Context(), func(tx *sql.Tx) error {
		return database.Each(t.Context(), tx, func(rows *sql.Rows) error {
			values = append(values, *new(T))
			return rows.Scan(&values[len(values)-1])
		}, query)
	}))
	return values
}

func wantCount(t *testing.T, db *database.DB, want int) {
	t.Helper()
	if got := column[int](t, db, `SELECT n FROM counter`); !slices.Equal(got, []int{want}) {
		t.Errorf("the counter holds %v, want %d", got, want)
	}
}

func TestUpgradeKeepsRows(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		must(t, databasetest.Open(t, storage, counter).Write(t.Context(), increment))
		for range 2 {
			db := databasetest.Open(t, storage, schema("counter", counterTable, `UPDATE counter SET n = n + 10`), schema("other", `CREATE TABLE other (n BIGINT)`))
			wantCount(t, db, 11)
			column[int](t, db, `SELECT n FROM other`)
		}
	})
}

func TestRefusedOrFailedUpgradeChangesNothing(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		db := databasetest.Open(t, storage, counter, schema("other", `SELECT 1`, `SELECT 2`))
		upgrade := schema("counter", counterTable, `UPDATE counter SET n = 10`)
		if _, err := database.Open(t.Context(), storage, "test", upgrade, schema("other", `SELECT 1`)); !errors.Is(err, database.ErrNewerSchema) {
			t.Errorf("got %v, want ErrNewerSchema", err)
		}
		gap := database.Schema{Name: "third", Migrations: fstest.MapFS{"migrations/002_step.sql": {}}}
		for want, broken := range map[string]database.Schema{"001_step.sql": schema("third", `not SQL`), "the number 001": gap} {
			if _, err := database.Open(t.Context(), storage, "test", upgrade, broken); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		wantCount(t, db, 0)
	})
}

func TestReplicasStartTogetherAndLoseNoUpdate(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		if storage.URL != "" {
			// The server's defaults must not matter.
			databasetest.Exec(t, storage, `ALTER ROLE CURRENT_USER SET default_transaction_isolation = 'repeatable read'`)
		}
		const replicas, writes = 6, 20
		var all sync.WaitGroup
		for range replicas {
			all.Go(func() {
				db, err := database.Open(t.Context(), storage, "test", counter)
				if err != nil {
					t.Error(err)
					return
				}
				defer db.Close()
				for range writes {
					if err := db.Write(t.Context(), increment); err != nil {
						t.Error(err)
					}
				}
			})
		}
		all.Wait()
		wantCount(t, databasetest.Open(t, storage, counter), replicas*writes)
	})
}

func TestOnlyAFinishedWriteChangesAnything(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		db := databasetest.Open(t, storage, counter)
		if db.Read(t.Context(), increment) == nil {
			t.Error("a read transaction could write")
		}
		failure := errors.New("changed my mind")
		if err := db.Write(t.Context(), func(tx *sql.Tx) error { return errors.Join(increment(tx), failure) }); !errors.Is(err, failure) {
			t.Errorf("got %v, want the failure", err)
		}
		wantCount(t, db, 0)
	})
}

func TestReadKeepsItsSnapshotAndHoldsUpNoWrite(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		db := databasetest.Open(t, storage, counter)
		var before, after int
		must(t, db.Read(t.Context(), func(tx *sql.Tx) error {
			return errors.Join(tx.QueryRow(`SELECT n FROM counter`).Scan(&before), db.Write(t.Context(), increment),
				tx.QueryRow(`SELECT n FROM counter`).Scan(&after))
		}))
		if before != after {
			t.Errorf("one read saw %d and then %d", before, after)
		}
		wantCount(t, db, 1)
	})
}

func TestTextKeepsAndSortsByItsBytes(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		db := databasetest.Open(t, storage, schema("words", `CREATE TABLE words (word TEXT PRIMARY KEY)`))
		words := []string{"B", "a\x00z", "a\x0100", "a b", "a-c", "ab", "z\xff", "é", "值班"}
		for _, word := range slices.Backward(words) {
			must(t, db.Write(t.Context(), func(tx *sql.Tx) error {
				insert, err := tx.Prepare(`INSERT INTO words VALUES ($1) RETURNING word`)
				var back string
				if err == nil {
					err = insert.QueryRow(word).Scan(&back)
				}
				if back != word {
					t.Errorf("%q came back as %q", word, back)
				}
				return err
			}))
		}
		if got := column[string](t, db, `SELECT word FROM words ORDER BY word`); !slices.Equal(got, words) {
			t.Errorf("got %q, want %q", got, words)
		}
	})
}
