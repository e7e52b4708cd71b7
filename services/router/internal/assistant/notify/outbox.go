package notify

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"time"

	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/lease"
)

//go:embed migrations
var migrations embed.FS

// Schema is the outbox.
var Schema = database.Schema{Name: "notify", Migrations: migrations}

// patience is how long a stored message is tried.
const patience = 24 * time.Hour

// An Outbox is a [Notifier], as those who store something and tell of it need one.
type Outbox interface {
	Commit(context.Context, func(context.Context, *sql.Tx) (*Message, error)) error
}

// Commit runs a write as [database.DB.WriteTogether] does, and with it stores the message
// that it returns, if any. So on-call hears of all that was stored, and of nothing that was not.
func (n *Notifier) Commit(ctx context.Context, write func(context.Context, *sql.Tx) (*Message, error)) error {
	var m *Message
	err := n.DB.WriteTogether(ctx, func(ctx context.Context, tx *sql.Tx) (err error) {
		if m, err = write(ctx, tx); err != nil || m == nil || n.Guest {
			return err
		}
		return n.store(ctx, tx, m)
	})
	switch {
	case err != nil || m == nil:
	case n.Guest:
		n.Post(*m)
	default:
		n.logNotice(m)
		for _, l := range n.lanesFor(m) {
			l.bell.Ring()
		}
	}
	return err
}

// store also clears out what has waited too long, for channels that are gone as well.
func (n *Notifier) store(ctx context.Context, tx *sql.Tx, m *Message) error {
	encoded, err := json.Marshal(m)
	if err != nil {
		return err
	}
	now := time.Now()
	if _, err := tx.ExecContext(ctx, `DELETE FROM outbox WHERE created_at < $1`, now.Add(-2*patience).UnixMicro()); err != nil {
		return err
	}
	for _, l := range n.lanesFor(m) {
		var id int64
		if err := tx.QueryRowContext(ctx, `UPDATE outbox_ids SET latest = latest + 1 RETURNING latest`).Scan(&id); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO outbox (id, channel, page, urgent, created_at, due_at, tries, parts_sent, message)
			VALUES ($1, $2, $3, $4, $5, 0, 0, 0, $6)`, id, l.id, m.Page, m.Urgent, now.UnixMicro(), encoded); err != nil {
			return err
		}
	}
	return nil
}

// A stored is a row of the outbox.
type stored struct {
	parcel
	id, createdAt int64
}

// next returns the message whose turn it is, or nil. One that keeps failing holds up only its own page's.
func (n *Notifier) next(ctx context.Context, l *lane) (*stored, error) {
	if l.channel.Load() == nil { // another router may have it
		return nil, nil
	}
	var s stored
	var encoded []byte
	err := n.DB.Read(ctx, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `SELECT id, created_at, tries, parts_sent, message FROM outbox o WHERE channel = $1 AND due_at <= $2
			AND NOT EXISTS (SELECT 1 FROM outbox e WHERE e.channel = o.channel AND e.page = o.page AND e.id < o.id)
			ORDER BY urgent DESC, id LIMIT 1`, l.id, time.Now().UnixMicro()).Scan(&s.id, &s.createdAt, &s.tries, &s.partsSent, &encoded)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &s, json.Unmarshal(encoded, &s.Message)
}

func (n *Notifier) serveOutbox(l *lane) {
	lease.Loop(n.closing, l.bell, n.Log, "the outbox cannot be used", func(ctx context.Context) error {
		if s, err := n.next(ctx, l); s == nil || err != nil {
			return err
		}
		held, err := n.Leases.Take(ctx, "notify/"+l.id)
		if held == nil {
			return err
		}
		// A part that is on its way at shutdown is finished, or it would be sent twice.
		return held.Hold(n.cutOff, func(ctx context.Context) error { return n.empty(ctx, l) })
	})
}

// empty sends all that is due. It keeps the lease through its pauses, so that no other
// router presses a channel that has asked for a rest.
func (n *Notifier) empty(ctx context.Context, l *lane) error {
	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	defer context.AfterFunc(n.closing, stopWaiting)()
	for waiting.Err() == nil {
		s, err := n.next(ctx, l)
		if s == nil || err != nil {
			return err
		}
		rest, err := n.advance(ctx, l, s)
		if err != nil {
			return err
		}
		background.Pause(waiting, rest, nil)
	}
	return nil
}

// advance makes one try at a stored message, and says how long the channel should then rest.
func (n *Notifier) advance(ctx context.Context, l *lane, s *stored) (rest time.Duration, err error) {
	done, failure := n.sendPart(ctx, l, &s.parcel)
	due := time.Now()
	if failures := s.tries - s.partsSent; failure != nil {
		pause, again := pauseAfter(failure, failures)
		if done = !again || due.Sub(time.UnixMicro(s.createdAt)) > patience; done {
			n.Log.Error("a message could not be delivered", "channel", l.id, "page", s.Page, "error", failure)
		} else if failures == 1 {
			n.Log.Warn("a message is not delivered yet, and will be tried for a day", "channel", l.id, "page", s.Page, "error", failure)
		}
		if !done {
			// The fault may be this message's alone, so the channel rests as after a first failure.
			rest, _ = pauseAfter(failure, 1)
			due = due.Add(pause)
		}
	}
	return rest, n.DB.Write(ctx, func(tx *sql.Tx) (err error) {
		if done {
			_, err = tx.ExecContext(ctx, `DELETE FROM outbox WHERE id = $1`, s.id)
		} else {
			_, err = tx.ExecContext(ctx, `UPDATE outbox SET due_at = $1, tries = $2, parts_sent = $3 WHERE id = $4`, due.UnixMicro(), s.tries, s.partsSent, s.id)
		}
		return err
	})
}
