// Package lease gives a piece of background work to one router at a time.
//
// The database is the authority. A holder that dies or freezes loses its lease within
// fifteen seconds, and one that starts again takes its own back at once. Routers'
// clocks must agree within a few seconds.
package lease

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"errors"
	"time"

	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/internal/database"
)

//go:embed migrations
var migrations embed.FS

// Schema is the table of leases.
var Schema = database.Schema{Name: "work_lease", Migrations: migrations}

const (
	// Term is how long a lease lasts without being renewed.
	Term = 15 * time.Second
	// renewal is the pause between renewals. A holder that cannot renew stops this much early.
	renewal     = 3 * time.Second
	releaseTime = 2 * time.Second
)

// ErrLost means that another router may have the work by now.
var ErrLost = errors.New("the lease has passed to another router")

// A Keeper takes leases for one router. It is safe for concurrent use.
type Keeper struct {
	db     *database.DB
	router string
}

// Open ends the leases that the router held before it last stopped.
func Open(ctx context.Context, db *database.DB, router string) (*Keeper, error) {
	return &Keeper{db, router}, db.Write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM work_leases WHERE router = $1 OR expires_at < $2`, router, time.Now().UnixMicro())
		return err
	})
}

// A Lease is the right to do the work of one name.
type Lease struct {
	Name  string
	db    *database.DB
	token string
	taken time.Time
}

// Take returns a lease on the first of the names that nobody holds, this router
// included, or nil if there is none. It must be used with [Lease.Hold].
func (k *Keeper) Take(ctx context.Context, names ...string) (*Lease, error) {
	if len(names) == 0 {
		return nil, nil
	}
	l := &Lease{db: k.db, token: rand.Text()}
	err := k.db.Write(ctx, func(tx *sql.Tx) error {
		l.taken = time.Now()
		for _, name := range names {
			won, err := changes(ctx, tx, `INSERT INTO work_leases (name, router, token, expires_at) VALUES ($1, $2, $3, $4)
				ON CONFLICT (name) DO UPDATE SET router = $2, token = $3, expires_at = $4 WHERE work_leases.expires_at < $5`,
				name, k.router, l.token, l.taken.Add(Term).UnixMicro(), l.taken.UnixMicro())
			if won || err != nil {
				l.Name = name
				return err
			}
		}
		return nil
	})
	if err != nil || l.Name == "" {
		return nil, err
	}
	return l, nil
}

// Hold keeps the lease while work runs, and then gives it up. Work's context ends if
// the lease is lost, or cannot be renewed in time.
func (l *Lease) Hold(ctx context.Context, work func(context.Context) error) error {
	held, drop := context.WithCancel(ctx)
	renewing := make(chan struct{})
	go func() {
		defer close(renewing)
		l.renew(held, drop)
	}()
	err := work(held)
	drop()
	<-renewing
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTime)
	defer cancel()
	_ = l.db.Write(ctx, func(tx *sql.Tx) error { // or else it expires
		_, err := tx.ExecContext(ctx, `DELETE FROM work_leases WHERE name = $1 AND token = $2`, l.Name, l.token)
		return err
	})
	return err
}

func (l *Lease) renew(ctx context.Context, drop func()) {
	lapse := time.AfterFunc(time.Until(l.taken.Add(Term-renewal)), drop)
	defer lapse.Stop()
	for background.Pause(ctx, renewal, nil) {
		began := time.Now()
		switch err := l.db.Write(ctx, func(tx *sql.Tx) error { return l.Confirm(ctx, tx) }); {
		case err == nil:
			lapse.Reset(time.Until(began.Add(Term - renewal)))
		case errors.Is(err, ErrLost):
			drop()
		}
	}
}

// Confirm renews the lease within a write, or fails with [ErrLost]. It keeps a router
// that was frozen from writing the result of work that another has taken over.
func (l *Lease) Confirm(ctx context.Context, tx *sql.Tx) error {
	held, err := changes(ctx, tx, `UPDATE work_leases SET expires_at = $1 WHERE name = $2 AND token = $3`,
		time.Now().Add(Term).UnixMicro(), l.Name, l.token)
	if err == nil && !held {
		return ErrLost
	}
	return err
}

func changes(ctx context.Context, tx *sql.Tx, statement string, args ...any) (bool, error) {
	n, err := database.Change(ctx, tx, statement, args...)
	return n > 0, err
}
