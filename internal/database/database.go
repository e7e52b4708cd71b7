// Package database opens a service's store, in SQLite or PostgreSQL, and keeps its schema current.
//
// On both engines a service's writes run one at a time, across all its replicas,
// so a transaction may read, decide and write. A committed write survives a power
// cut, and a schema newer than the program is refused before anything is changed.
// Callers write $1-style placeholders and SQL that both engines take.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/signalbox-router/signalbox/internal/config"
)

// readers is how many reads one process runs at once.
const readers = 4

// An engine is what differs between SQLite and PostgreSQL.
type engine interface {
	// beginWrite returns once no other process is writing.
	beginWrite(context.Context, *sql.DB) (*sql.Tx, error)
	beginRead(context.Context, *sql.DB) (*sql.Tx, error)
	// adapt fits a migration to the engine.
	adapt(migration string) string
	// String says where the database is, without its password.
	String() string
}

// A DB is one service's database. It is safe for concurrent use.
type DB struct {
	engine engine
	// With one connection, writers queue here instead of contending for the
	// database's lock, and readers never wait for them.
	writer, reader *sql.DB
	// One of the callers of WriteTogether leads, and the others join it.
	leading chan struct{}
	joining chan *member
}

// Open opens a service's database, and migrates each schema in it. For SQLite that
// is the file service.db, which it creates. In PostgreSQL the services' tables lie side by side.
func Open(ctx context.Context, storage config.Storage, service string, schemas ...Schema) (*DB, error) {
	open := openSQLite
	if storage.URL != "" {
		open = openPostgres
	}
	db, err := open(storage, service)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	db.leading, db.joining = make(chan struct{}, 1), make(chan *member)
	db.writer.SetMaxOpenConns(1)
	db.reader.SetMaxOpenConns(readers)
	db.reader.SetMaxIdleConns(readers)
	if err := db.migrate(ctx, schemas); err != nil {
		db.Close()
		return nil, fmt.Errorf("open the database %s: %w", db.engine, err)
	}
	return db, nil
}

// Write runs do in a transaction, which it commits unless do fails. Other writers
// wait for it, so do must wait for nothing but the database. A statement that
// fails must end do: PostgreSQL takes no other after it.
func (db *DB) Write(ctx context.Context, do func(*sql.Tx) error) error {
	tx, err := db.engine.beginWrite(ctx, db.writer)
	if err != nil {
		return err
	}
	return finish(tx, do)
}

// Read runs do on one consistent snapshot, which it cannot change.
func (db *DB) Read(ctx context.Context, do func(*sql.Tx) error) error {
	tx, err := db.engine.beginRead(ctx, db.reader)
	if err != nil {
		return err
	}
	return finish(tx, do)
}

func finish(tx *sql.Tx, do func(*sql.Tx) error) error {
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Each runs a query and calls scan once for each row, until scan fails. Scan must
// not use the transaction: PostgreSQL runs one statement at a time.
func Each(ctx context.Context, tx *sql.Tx, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Change runs a statement, and returns how many rows it changed.
func Change(ctx context.Context, tx *sql.Tx, statement string, args ...any) (int64, error) {
	result, err := tx.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Close waits for the statements under way, and closes the database.
func (db *DB) Close() error { return errors.Join(db.reader.Close(), db.writer.Close()) }
