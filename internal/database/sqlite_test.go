package database_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
)

func TestRefusedFileKeepsEveryByte(t *testing.T) {
	storage := databasetest.SQLite(t)
	databasetest.Open(t, storage, schema("other", `SELECT 1`, `SELECT 2`)).Close()
	before, err := os.ReadFile(filepath.Join(storage.Dir, "test.db"))
	must(t, err)
	if _, err := database.Open(t.Context(), storage, "test", counter, schema("other", `SELECT 1`)); !errors.Is(err, database.ErrNewerSchema) {
		t.Fatalf("got %v, want ErrNewerSchema", err)
	}
	if after, _ := os.ReadFile(filepath.Join(storage.Dir, "test.db")); !bytes.Equal(before, after) {
		t.Error("the refused file was changed")
	}
}

func TestFilesArePrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?#% name")
	databasetest.Open(t, config.Storage{Dir: dir}, counter)
	for _, name := range []string{"", "test.db", "test.db-wal", "test.db-shm"} {
		info, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", info.Name(), info.Mode())
		}
	}
}

func TestAKeptStatementIsNotSharedWhileItsRowsAreRead(t *testing.T) {
	db := databasetest.Open(t, config.Storage{Dir: t.TempDir()}, schema("pair", `CREATE TABLE pair (n INTEGER); INSERT INTO pair VALUES (1), (2);`))
	const both = `SELECT n FROM pair ORDER BY n`
	var seen []int
	must(t, db.Read(t.Context(), func(tx *sql.Tx) error {
		return database.Each(t.Context(), tx, func(rows *sql.Rows) (err error) {
			var outer, inner, other int
			for i := range 100 { // more statements than are kept
				err = errors.Join(err, tx.QueryRow(fmt.Sprint(`SELECT `, i)).Scan(&other))
			}
			err = errors.Join(err, tx.QueryRow(both).Scan(&inner), rows.Scan(&outer))
			seen = append(seen, outer, inner, other)
			return err
		}, both)
	}))
	if want := []int{1, 1, 99, 2, 1, 99}; !slices.Equal(seen, want) {
		t.Errorf("read %v, want %v", seen, want)
	}
}
