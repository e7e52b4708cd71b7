package telegram

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/signalbox-router/signalbox/internal/database"
)

const (
	// remembered is twice as long as Telegram keeps an update.
	remembered = 48 * time.Hour
	// mostAtOnce is how many chats one router answers at a time.
	mostAtOnce = 8
	storeTime  = 5 * time.Second
)

// A place is a chat, or a topic of one. Each has a conversation of its own.
type place struct {
	chat   int64
	thread int
}

// leaseName is the name of the right to answer in a place.
const leaseName = "telegram/%d/%d"

type incoming struct {
	place
	id, tries int
	text      string
	// began is the message that began the conversation, or zero.
	began int
}

// store goes on at shutdown, since Telegram may have been told that the message has arrived.
func (b *Bot) store(ctx context.Context, in *incoming) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTime)
	defer cancel()
	return b.DB.Write(ctx, func(tx *sql.Tx) error {
		now := time.Now()
		if _, err := tx.ExecContext(ctx, `DELETE FROM telegram_inbox WHERE received_at < $1`, now.Add(-remembered).UnixMicro()); err != nil {
			return err
		}
		// The space keeps an empty text from being stored as NULL.
		_, err := tx.ExecContext(ctx, `INSERT INTO telegram_inbox (chat, message_id, thread, received_at, tries, message)
			VALUES ($1, $2, $3, $4, 0, $5) ON CONFLICT DO NOTHING`, in.chat, in.id, in.thread, now.UnixMicro(), []byte(in.text+" "))
		return err
	})
}

// waiting names the places that have a message to answer, the longest waiting first.
func (b *Bot) waiting(ctx context.Context, running int) (names []string, err error) {
	if running >= mostAtOnce || !b.Guard.Ready() {
		return nil, nil
	}
	err = b.DB.Read(ctx, func(tx *sql.Tx) error {
		return database.Each(ctx, tx, func(rows *sql.Rows) error {
			var p place
			err := rows.Scan(&p.chat, &p.thread)
			if b.allows(p.chat) {
				names = append(names, fmt.Sprintf(leaseName, p.chat, p.thread))
			}
			return err
		}, `SELECT chat, thread FROM telegram_inbox WHERE message IS NOT NULL GROUP BY chat, thread ORDER BY MIN(received_at)`)
	})
	return names, err
}

// next begins a try at a place's oldest message, or returns nil.
func (b *Bot) next(ctx context.Context, name string) (*incoming, error) {
	in := &incoming{}
	if _, err := fmt.Sscanf(name, leaseName, &in.chat, &in.thread); err != nil {
		return nil, err
	}
	err := b.DB.Write(ctx, func(tx *sql.Tx) error {
		if err := tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(message_id), 0) FROM telegram_conversations WHERE chat = $1 AND thread = $2`,
			in.chat, in.thread).Scan(&in.began); err != nil {
			return err
		}
		return tx.QueryRowContext(ctx, `UPDATE telegram_inbox SET tries = tries + 1 WHERE chat = $1 AND message_id =
			(SELECT MIN(message_id) FROM telegram_inbox WHERE chat = $1 AND thread = $2 AND message IS NOT NULL)
			RETURNING message_id, tries, message`, in.chat, in.thread).Scan(&in.id, &in.tries, &in.text)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return in, err
}

func (in *incoming) finish(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, `UPDATE telegram_inbox SET message = NULL WHERE chat = $1 AND message_id = $2`, in.chat, in.id); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO telegram_conversations (chat, thread, message_id) VALUES ($1, $2, $3)
		ON CONFLICT (chat, thread) DO UPDATE SET message_id = $3`, in.chat, in.thread, in.began)
	return err
}

func (in *incoming) conversation() string {
	return fmt.Sprintf("telegram.%d.%d.%d", in.chat, in.thread, in.began)
}
