package database_test

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
)

func TestFrozenWriterIsRolledBackForTheOthers(t *testing.T) {
	for name, freeze := range map[string]func(tx *sql.Tx, wait func()) error{
		"between statements": func(_ *sql.Tx, wait func()) error { wait(); return nil },
		"while rows are on their way": func(tx *sql.Tx, wait func()) error {
			return database.Each(t.Context(), tx, func(*sql.Rows) error { wait(); return nil },
				`SELECT repeat('x', 1000000) FROM generate_series(1, 500)`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			storage := databasetest.Postgres(t)
			frozen, other := databasetest.Open(t, storage, counter), databasetest.Open(t, storage, counter)
			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
			defer cancel()
			err := frozen.Write(t.Context(), func(tx *sql.Tx) error {
				return errors.Join(increment(tx), freeze(tx, sync.OnceFunc(func() { must(t, other.Write(ctx, increment)) })))
			})
			if err == nil {
				t.Error("the frozen write was committed after its turn had passed")
			}
			must(t, frozen.Write(t.Context(), increment))
			wantCount(t, other, 2)
		})
	}
}

func TestSlowStatementIsWaitedFor(t *testing.T) {
	t.Parallel()
	storage := databasetest.Postgres(t)
	slow, other := databasetest.Open(t, storage, counter), databasetest.Open(t, storage, counter)
	waited := make(chan error)
	must(t, slow.Write(t.Context(), func(tx *sql.Tx) error {
		go func() { waited <- other.Write(t.Context(), increment) }()
		_, err := tx.Exec(`SELECT pg_sleep(2.7)`)
		return errors.Join(err, increment(tx))
	}))
	must(t, <-waited)
	wantCount(t, other, 2)
}

func TestMigrationGivesWayToAFrozenReader(t *testing.T) {
	t.Parallel()
	storage := databasetest.Postgres(t)
	db := databasetest.Open(t, storage, counter)
	must(t, db.Read(t.Context(), func(tx *sql.Tx) error {
		_, err := tx.Exec(`SELECT n FROM counter`)
		must(t, err)
		_, err = database.Open(t.Context(), storage, "test", schema("counter", counterTable, `ALTER TABLE counter ADD m BIGINT`))
		if err == nil || !strings.Contains(err.Error(), "lock timeout") {
			t.Errorf("got %v, want a lock timeout", err)
		}
		return db.Write(t.Context(), increment)
	}))
}

func TestServicesDoNotWaitForEachOther(t *testing.T) {
	storage := databasetest.Postgres(t)
	must(t, databasetest.Open(t, storage, counter).Write(t.Context(), func(tx *sql.Tx) error {
		other, err := database.Open(t.Context(), storage, "other", schema("other", `SELECT 1`))
		if err != nil {
			return err
		}
		return errors.Join(other.Close(), increment(tx))
	}))
}

func TestCommitsWaitForTheDiskWhateverTheServersDefault(t *testing.T) {
	storage := databasetest.Postgres(t)
	databasetest.Exec(t, storage, `ALTER ROLE CURRENT_USER SET synchronous_commit = off`)
	var setting string
	must(t, databasetest.Open(t, storage).Write(t.Context(), func(tx *sql.Tx) error {
		return tx.QueryRow(`SHOW synchronous_commit`).Scan(&setting)
	}))
	if setting != "on" {
		t.Errorf("synchronous_commit is %s", setting)
	}
}

func TestFirstCallsAfterARestartSucceed(t *testing.T) {
	t.Parallel()
	server := databasetest.NewServer(t)
	db := databasetest.Open(t, server.NewDatabase(t), counter)
	must(t, db.Write(t.Context(), increment))
	wantCount(t, db, 1)
	server.Crash(t)
	server.Start(t)
	must(t, db.Write(t.Context(), increment))
	wantCount(t, db, 2)

	server.Crash(t)
	if err := db.Write(t.Context(), increment); err == nil || strings.Contains(err.Error(), server.Password) {
		t.Errorf("a write with the server down returned %v", err)
	}
	server.Start(t)
	wantCount(t, db, 2)
}

func TestErrorsNameTheFaultAndNotThePassword(t *testing.T) {
	good, err := url.Parse(string(databasetest.Postgres(t).URL))
	must(t, err)
	for _, tt := range []struct{ url, want string }{
		{"postgres://me:hunter2@HOST/db", "password authentication failed"},
		{"postgres://me@HOST/db?password=hunter2", "password authentication failed"},
		{"postgres://me:hunter2@HOST/db?sslmode=require", "TLS"},
		{"postgres://me:hunter2@HOST/db?sslmode=verify-full&sslrootcert=gone.pem", "gone.pem"},
		{"postgres://me:hunter2@HOST/db?sslmode=maybe", "not a valid URL"},
		{"postgres://me:hunter2%zz@HOST/db", "%25"},
		{"postgres://me:hunter2", "not a valid URL"},
		{"postgres://me:a@hunter2@HOST/db", "%40"},
		{"postgres://me:1/hunter2@HOST/db", "%2F"},
		{"postgres://me:1?hunter2@HOST/db", "%3F"},
		{"password=hunter2", "takes a URL"},
	} {
		storage := config.Storage{URL: config.Secret(strings.Replace(tt.url, "HOST", good.Host, 1))}
		if _, err := database.Open(t.Context(), storage, "test"); err == nil || !strings.Contains(err.Error(), tt.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", tt.url, err, tt.want)
		}
	}
}
