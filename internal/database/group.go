package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"
	"time"
)

const (
	largestGroup = 64
	// groupTime bounds a transaction that no one caller may end.
	groupTime = 10 * time.Second
)

var errAbandoned = errors.New("another write in the same transaction panicked")

// A member is a write that waits to join another's transaction.
type member struct {
	do   func(context.Context, *sql.Tx) error
	err  error
	done chan struct{}
}

// WriteTogether is [DB.Write] for short writes that many callers make at once. Those
// that are waiting share one commit, and one that fails is undone alone. Do must use the
// context that it is given, so that a caller who leaves does not end the others' writes.
func (db *DB) WriteTogether(ctx context.Context, do func(context.Context, *sql.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m := &member{do: do, done: make(chan struct{})}
	select {
	case db.joining <- m:
		<-m.done
		return m.err
	case db.leading <- struct{}{}:
		defer func() { <-db.leading }()
		return db.lead(ctx, do)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// lead makes its own write, and then those that are waiting.
func (db *DB) lead(own context.Context, do func(context.Context, *sql.Tx) error) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(own))
	defer cancel()
	detach := context.AfterFunc(own, cancel)
	defer detach()
	limit := time.AfterFunc(math.MaxInt64, cancel)
	defer limit.Stop()

	var group []*member
	outcome := errAbandoned
	defer func() {
		for _, m := range group {
			m.err = cmp.Or(outcome, m.err)
			close(m.done)
		}
	}()
	outcome = db.Write(ctx, func(tx *sql.Tx) error {
		if err := do(ctx, tx); err != nil {
			return err
		}
		if !detach() {
			return own.Err()
		}
		limit.Reset(groupTime)
		return db.admit(ctx, tx, &group)
	})
	return outcome
}

// admit makes the writes that are waiting, and adds them to the group.
func (db *DB) admit(ctx context.Context, tx *sql.Tx, group *[]*member) error {
	for len(*group) < largestGroup {
		select {
		case m := <-db.joining:
			*group = append(*group, m)
			if err := m.write(ctx, tx); err != nil {
				return err
			}
		default:
			return nil
		}
	}
	return nil
}

// write fails only if the transaction cannot go on.
func (m *member) write(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, `SAVEPOINT member`); err != nil {
		return err
	}
	if m.err = m.do(ctx, tx); m.err != nil {
		if _, err := tx.ExecContext(ctx, `ROLLBACK TO member`); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, `RELEASE member`)
	return err
}
