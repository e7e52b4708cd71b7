// Package database opens a service's SQLite file and keeps its schema current.
//
// A committed write survives a power cut, the files are private to their owner,
// and a schema newer than the program is refused before anything is changed.
// Callers write $1-style placeholders and SQL that PostgreSQL also takes.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // registers the driver
)

const (
	shared = "_pragma=busy_timeout(10000)"
	// The size limit shrinks the write-ahead log again after a burst.
	forWriting = shared + "&_txlock=immediate&_pragma=journal_mode(wal)&_pragma=synchronous(full)" +
		"&_pragma=foreign_keys(on)&_pragma=journal_size_limit(16777216)"
	forReading = shared + "&_pragma=query_only(on)"
	readers    = 4
)

// A DB is one service's database. It is safe for concurrent use.
type DB struct {
	// SQLite has one writer at a time. With one connection, writers queue
	// instead of polling for its lock, and readers never wait for them.
	writer, reader *sql.DB
}

// Open opens or creates dir/service.db, and migrates each schema in it.
func Open(ctx context.Context, dir, service string, schemas ...Schema) (*DB, error) {
	path := filepath.Join(dir, service+".db")
	db, err := open(path)
	if err == nil {
		if err = migrate(ctx, db.writer, schemas); err != nil {
			db.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("open the database %s: %w", path, err)
	}
	return db, nil
}

func open(path string) (*DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := create(path); err != nil {
		return nil, err
	}
	uri := (&url.URL{Scheme: "file", Path: path}).String() + "?"
	writer, writerErr := sql.Open("sqlite", uri+forWriting)
	reader, readerErr := sql.Open("sqlite", uri+forReading)
	if err := errors.Join(writerErr, readerErr); err != nil {
		return nil, err
	}
	writer.SetMaxOpenConns(1)
	reader.SetMaxOpenConns(readers)
	return &DB{writer: writer, reader: reader}, nil
}

// create sets the file's mode, which SQLite copies to its log. It leaves an
// existing file unopened: closing it would drop this process's locks on it.
func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

// Write runs do in a transaction, which it commits unless do fails.
func (db *DB) Write(ctx context.Context, do func(*sql.Tx) error) error {
	return transact(ctx, db.writer, do)
}

// Read runs do on one consistent snapshot, which it cannot change.
func (db *DB) Read(ctx context.Context, do func(*sql.Tx) error) error {
	return transact(ctx, db.reader, do)
}

func transact(ctx context.Context, pool *sql.DB, do func(*sql.Tx) error) error {
	tx, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Each runs a query and calls scan once for each row, until scan fails.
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

// Close waits for the transactions under way, and closes the file.
func (db *DB) Close() error { return errors.Join(db.reader.Close(), db.writer.Close()) }
