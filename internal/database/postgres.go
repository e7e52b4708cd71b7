package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/signalbox-router/signalbox/internal/config"
)

const (
	connectTime = 5 * time.Second
	// lockClass sets our advisory locks apart from other programs'. It spells "sbox".
	lockClass = 0x73626f78

	// takeLock gives up now and then, so that the waiter can look for a frozen holder.
	// The holder gives up too, as when a frozen reader is in the way of its migration.
	// Routers drop usage once it is acknowledged, so a commit must be on disk.
	takeLock = `SET LOCAL lock_timeout = '500ms'; SELECT pg_advisory_xact_lock(%d, %d); SET LOCAL lock_timeout = '3s';
		SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`
	lockNotAvailable = "55P03"

	// evict ends the session of a holder that has kept the server waiting, which rolls
	// its transaction back. The server's own idle timeout would miss one that froze
	// halfway through sending a statement, or receiving its rows.
	evict = `SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
		WHERE locktype = 'advisory' AND granted AND classid = $1 AND objid = $2 AND datname = current_database()
		AND wait_event_type = 'Client' AND state_change < clock_timestamp() - interval '2 seconds'`
)

// postgres has one writer at a time, as SQLite does, by means of a lock for each service.
type postgres struct {
	where string
	lock  uint32
}

func openPostgres(storage config.Storage, service string) (*DB, error) {
	if err := storage.Check(); err != nil {
		return nil, err
	}
	settings, err := pgx.ParseConfig(string(storage.URL))
	if err != nil {
		return nil, unreadable(err)
	}
	settings.ConnectTimeout = cmp.Or(settings.ConnectTimeout, connectTime)
	settings.DialFunc = (&net.Dialer{Control: noticeSilence}).DialContext
	settings.RuntimeParams["application_name"] = cmp.Or(settings.RuntimeParams["application_name"], "signalbox-"+service)
	connector := anyText{stdlib.GetConnector(*settings)}
	return &DB{
		engine: postgres{
			where: fmt.Sprintf("%q on %s:%d", settings.Database, settings.Host, settings.Port),
			lock:  crc32.ChecksumIEEE([]byte(service)) >> 1,
		},
		writer: sql.OpenDB(connector), reader: sql.OpenDB(connector),
	}, nil
}

// unreadable drops the driver's words, which quote the URL, unless a file is at fault.
func unreadable(err error) error {
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("--database: %w", file)
	}
	return errors.New("--database is not a valid URL; check its port and parameters, and write a % in the password as %25")
}

func (p postgres) beginWrite(ctx context.Context, pool *sql.DB) (*sql.Tx, error) {
	for {
		// At a stricter level, the snapshot would date from before the lock.
		tx, err := begin(ctx, pool, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
		if err != nil {
			return nil, err
		}
		if _, err = tx.ExecContext(ctx, fmt.Sprintf(takeLock, lockClass, p.lock)); err == nil {
			return tx, nil
		}
		_ = tx.Rollback()
		if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != lockNotAvailable {
			return nil, err
		}
		if _, err := pool.ExecContext(ctx, evict, lockClass, p.lock); err != nil {
			return nil, fmt.Errorf("end a stalled writer: %w", err)
		}
	}
}

func (postgres) beginRead(ctx context.Context, pool *sql.DB) (*sql.Tx, error) {
	return begin(ctx, pool, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
}

// begin passes over the pooled connections that a restart of the server has broken.
func begin(ctx context.Context, pool *sql.DB, options *sql.TxOptions) (tx *sql.Tx, err error) {
	for range readers + 1 {
		tx, err = pool.BeginTx(ctx, options)
		if _, unreachable := errors.AsType[*pgconn.ConnectError](err); err == nil || unreachable || ctx.Err() != nil {
			break
		}
	}
	return tx, err
}

var textColumn = regexp.MustCompile(`\bTEXT\b`)

// adapt makes text sort by its bytes, as in SQLite, whatever the database's locale.
func (postgres) adapt(migration string) string {
	return textColumn.ReplaceAllString(migration, `TEXT COLLATE "C"`)
}

func (p postgres) String() string { return p.where }
