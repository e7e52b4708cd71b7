package chat

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/learn"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
)

const (
	// leaseTime is how long a router that has died keeps a conversation waiting.
	leaseTime = 6 * time.Second
	// claimPause is the pause between tries for a conversation that another router holds.
	claimPause = 50 * time.Millisecond
	// writeTime bounds the writes that go on even if the caller has left.
	writeTime = 10 * time.Second
)

var errLost = errors.New("its conversation was deleted, or went on at another router, while it was answered; send it again")

// A turn is one message's hold on its conversation: the front of this router's line,
// and a lease in the database against other routers.
type turn struct {
	name
	s         *Service
	requestID string
	number    int32
	localOnly bool
	history   []*routerv1.Turn

	leave, stopRenewing func()
	saved               bool
}

func (t *turn) origin() learn.Origin {
	return learn.Origin{ConversationID: t.id, LocalOnly: t.localOnly}
}

// begin waits for the conversation's earlier messages. The turn must be ended.
func (s *Service) begin(ctx context.Context, m *Message) (t *turn, err error) {
	t = &turn{name: name{m.Caller.Name, m.ConversationID}, s: s, requestID: pipeline.NewID(), localOnly: m.LocalOnly || m.Caller.LocalOnly}
	if t.leave, err = s.lines.join(ctx, t.name); err != nil {
		return nil, err
	}
	for {
		if err = s.opts.DB.WriteTogether(ctx, t.claim); !errors.Is(err, sql.ErrNoRows) {
			break
		}
		time.Sleep(claimPause)
	}
	if err != nil {
		t.leave()
		return nil, err
	}
	renewing, stop := context.WithCancel(ctx)
	t.stopRenewing = stop
	go t.renew(renewing)
	return t, nil
}

// claim fails with [sql.ErrNoRows] while another router holds the conversation.
func (t *turn) claim(ctx context.Context, tx *sql.Tx) (err error) {
	now := time.Now()
	if _, err = tx.ExecContext(ctx, `DELETE FROM conversations WHERE owner = $1 AND id = $2 AND updated_at < $3`,
		t.owner, t.id, t.s.oldest()); err != nil {
		return err
	}
	if err = tx.QueryRowContext(ctx, `
		INSERT INTO conversations (owner, id, title, local_only, turn_count, created_at, updated_at, holder, held_until)
		VALUES ($1, $2, '', $3, 0, $4, $4, $5, $6)
		ON CONFLICT (owner, id) DO UPDATE
		SET local_only = conversations.local_only OR $3, updated_at = $4, holder = $5, held_until = $6
		WHERE conversations.held_until < $4
		RETURNING local_only, turn_count + 1`,
		t.owner, t.id, t.localOnly, now.UnixMicro(), t.requestID, now.Add(leaseTime).UnixMicro()).Scan(&t.localOnly, &t.number); err != nil || t.number == 1 {
		return err
	}
	t.history, err = latestTurns(ctx, tx, t.name, `AND answered`, historyTurns, 2*historyTurns*longestMessage)
	slices.Reverse(t.history)
	return err
}

func (t *turn) renew(ctx context.Context) {
	for tick := time.Tick(leaseTime / 3); ; {
		select {
		case <-ctx.Done():
			return
		case now := <-tick:
			// If the lease is lost, save says so.
			_ = t.s.opts.DB.WriteTogether(ctx, func(ctx context.Context, tx *sql.Tx) error {
				return t.update(ctx, tx, `updated_at = $4, held_until = $5`, now.UnixMicro(), now.Add(leaseTime).UnixMicro())
			})
		}
	}
}

// update changes the conversation only while the turn holds it. Its arguments begin at $4.
func (t *turn) update(ctx context.Context, tx *sql.Tx, set string, args ...any) error {
	n, err := database.Change(ctx, tx, `UPDATE conversations SET `+set+` WHERE owner = $1 AND id = $2 AND holder = $3`,
		append([]any{t.owner, t.id, t.requestID}, args...)...)
	if n == 1 || err != nil {
		return err
	}
	return errLost
}

// released gives up the lease, and leaves the mark that is given as $4.
const released = `local_only = $4, holder = '', held_until = 0`

func (t *turn) release(ctx context.Context, tx *sql.Tx) error {
	return t.update(ctx, tx, released, t.localOnly)
}

func (t *turn) write(ctx context.Context, do func(context.Context, *sql.Tx) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTime)
	defer cancel()
	return t.s.opts.DB.WriteTogether(ctx, do)
}

// end lets the next message in. A turn that was not saved leaves only its mark.
func (t *turn) end(ctx context.Context) {
	t.stopRenewing()
	if !t.saved {
		_ = t.write(ctx, t.release) // or else the lease runs out
	}
	t.leave()
}
