package database

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"

	modernc "modernc.org/sqlite"

	"github.com/signalbox-router/signalbox/internal/config"
)

const (
	shared = "_pragma=busy_timeout(10000)"
	// The size limit shrinks the write-ahead log again after a burst. Savepoints would spill to a file.
	forWriting = shared + "&_txlock=immediate&_pragma=journal_mode(wal)&_pragma=synchronous(full)" +
		"&_pragma=foreign_keys(on)&_pragma=journal_size_limit(16777216)&_pragma=temp_store(memory)"
	forReading = shared + "&_pragma=query_only(on)"
)

// sqlite is a file's path. The connections' settings do the locking.
type sqlite string

func openSQLite(storage config.Storage, service string) (*DB, error) {
	path, err := filepath.Abs(filepath.Join(storage.Dir, service+".db"))
	if err != nil {
		return nil, err
	}
	if err := create(path); err != nil {
		return nil, err
	}
	uri := (&url.URL{Scheme: "file", Path: path}).String() + "?"
	writer, writerErr := modernc.NewConnector(uri + forWriting)
	reader, readerErr := modernc.NewConnector(uri + forReading)
	if err := errors.Join(writerErr, readerErr); err != nil {
		return nil, err
	}
	return &DB{engine: sqlite(path), writer: sql.OpenDB(preparing{writer, true}), reader: sql.OpenDB(preparing{reader, false})}, nil
}

// create makes the file private, which SQLite copies to its log. It leaves an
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

func (sqlite) beginWrite(ctx context.Context, pool *sql.DB) (*sql.Tx, error) {
	return pool.BeginTx(ctx, nil)
}

func (sqlite) beginRead(ctx context.Context, pool *sql.DB) (*sql.Tx, error) {
	return pool.BeginTx(ctx, nil)
}

func (sqlite) adapt(migration string) string { return migration }

func (s sqlite) String() string { return string(s) }
