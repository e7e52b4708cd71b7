// Package databasetest runs a store's tests on SQLite and on a real PostgreSQL.
//
//	func TestKeepsNotes(t *testing.T) {
//		databasetest.Both(t, func(t *testing.T, storage config.Storage) {
//			db := databasetest.Open(t, storage, notes.Schema)
//		})
//	}
//
// PostgreSQL comes from PATH. Without it that half is skipped, or fails if
// SIGNALBOX_TEST_NO_SKIP is set.
package databasetest

import (
	"sync"
	"testing"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
)

// Both runs a test on each engine, with an empty database.
func Both(t *testing.T, test func(*testing.T, config.Storage)) {
	t.Helper()
	t.Run("SQLite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, Postgres(t)) })
}

// SQLite returns an empty folder.
func SQLite(t testing.TB) config.Storage { return config.Storage{Dir: t.TempDir()} }

var shared = sync.OnceValues(newServer)

// Postgres returns an empty database, on a server that lasts as long as the test binary.
func Postgres(t testing.TB) config.Storage {
	t.Helper()
	need(t)
	server, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	storage, name := server.create(t)
	t.Cleanup(func() { Exec(t, server.storage("admin", "postgres"), `DROP DATABASE `+name+` WITH (FORCE)`) })
	return storage
}

// Open opens a database until the test ends. Two on one storage are replicas.
func Open(t testing.TB, storage config.Storage, schemas ...database.Schema) *database.DB {
	t.Helper()
	db, err := database.Open(t.Context(), storage, "test", schemas...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}
