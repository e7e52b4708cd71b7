package database_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
)

// schema has one migration for each table.
func schema(name string, tables ...string) database.Schema {
	files := fstest.MapFS{}
	for i, table := range tables {
		files[fmt.Sprintf("migrations/%03d_%s.sql", i+1, table)] = &fstest.MapFile{
			Data: fmt.Appendf(nil, "-- +goose Up\nCREATE TABLE %s (n BIGINT);\n", table),
		}
	}
	return database.Schema{Name: name, Migrations: files}
}

func open(t *testing.T, dir string, schemas ...database.Schema) *database.DB {
	t.Helper()
	db, err := database.Open(t.Context(), config.Storage{Dir: dir}, "test", schemas...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func insert(table string) func(*sql.Tx) error {
	return func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO `+table+` VALUES ($1)`, 1)
		return err
	}
}

func count(t *testing.T, db *database.DB, table string) (n int) {
	t.Helper()
	if err := db.Read(t.Context(), func(tx *sql.Tx) error {
		return database.Each(t.Context(), tx, func(*sql.Rows) error { n++; return nil }, `SELECT n FROM `+table)
	}); err != nil {
		t.Fatal(err)
	}
	return n
}

func TestUpgradeKeepsRows(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?#% name")
	old := open(t, dir, schema("one", "a"))
	if err := old.Write(t.Context(), insert("a")); err != nil {
		t.Fatal(err)
	}
	old.Close()
	db := open(t, dir, schema("one", "a", "b"), schema("two", "c"))
	if got := [3]int{count(t, db, "a"), count(t, db, "b"), count(t, db, "c")}; got != [3]int{1, 0, 0} {
		t.Errorf("rows in a, b and c = %v, want 1, 0 and 0", got)
	}
}

func TestNewerSchemaIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	open(t, dir, schema("two", "a", "b")).Close()
	before, _ := os.ReadFile(filepath.Join(dir, "test.db"))
	_, err := database.Open(t.Context(), config.Storage{Dir: dir}, "test", schema("one", "c"), schema("two", "a"))
	if !errors.Is(err, database.ErrNewerSchema) {
		t.Fatalf("Open() = %v, want ErrNewerSchema", err)
	}
	if after, _ := os.ReadFile(filepath.Join(dir, "test.db")); !bytes.Equal(before, after) {
		t.Error("the refused file was changed")
	}
}

func TestFilesArePrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	open(t, dir, schema("one", "a"))
	for _, name := range []string{"", "test.db", "test.db-wal", "test.db-shm"} {
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", info.Name(), info.Mode())
		}
	}
}

func TestOnlyAFinishedWriteChangesAnything(t *testing.T) {
	db := open(t, t.TempDir(), schema("one", "a"))
	if db.Read(t.Context(), insert("a")) == nil {
		t.Error("a read transaction could write")
	}
	failure := errors.New("changed my mind")
	err := db.Write(t.Context(), func(tx *sql.Tx) error { return errors.Join(insert("a")(tx), failure) })
	if !errors.Is(err, failure) || count(t, db, "a") != 0 {
		t.Errorf("Write() = %v and left %d rows, want the failure and none", err, count(t, db, "a"))
	}
}
