// Package notifytest stands in for the outbox in tests.
package notifytest

import (
	"context"
	"database/sql"
	"slices"
	"sync"

	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/notify"
)

// An Outbox keeps the messages of the writes that were committed. It is safe for concurrent use.
type Outbox struct {
	DB       *database.DB
	mu       sync.Mutex
	messages []notify.Message
}

// Commit is as [notify.Notifier.Commit].
func (o *Outbox) Commit(ctx context.Context, write func(context.Context, *sql.Tx) (*notify.Message, error)) error {
	var m *notify.Message
	err := o.DB.WriteTogether(ctx, func(ctx context.Context, tx *sql.Tx) (err error) {
		m, err = write(ctx, tx)
		return err
	})
	o.mu.Lock()
	defer o.mu.Unlock()
	if err == nil && m != nil {
		o.messages = append(o.messages, *m)
	}
	return err
}

// Messages returns them in order.
func (o *Outbox) Messages() []notify.Message {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.messages)
}
