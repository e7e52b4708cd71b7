// Package notify tells on-call, through the team's webhook.
//
// A channel is a cloud: it gets the text of a local-only request only if it says
// allow_local_only, and every delivery is a row of the ledger.
package notify

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/account"
)

const (
	backlog = 256
	// drainTime bounds how long Close goes on delivering.
	drainTime = 2 * time.Second
)

// A Message is one notice.
type Message struct {
	// Text holds nothing that a caller or a model wrote.
	Text string
	// Quote is such writing. LocalOnly says that it must stay local.
	Quote     string
	LocalOnly bool
	// RequestID and Key say whose request it is about, if any.
	RequestID, Key string
}

// A Notifier delivers notices in the background, in order. It is safe for concurrent use.
type Notifier struct {
	log     *slog.Logger
	webhook *webhook // nil when none is configured
	queue   chan Message
	dropped atomic.Int64
	closing chan struct{}
	stop    context.CancelFunc
	stopped sync.WaitGroup
}

// New returns a notifier that logs each notice, and queues it until [Notifier.Start].
func New(cfg config.Notify, log *slog.Logger) *Notifier {
	return &Notifier{log: log, webhook: newWebhook(cfg), queue: make(chan Message, backlog), closing: make(chan struct{}), stop: func() {}}
}

// Start begins to deliver. It is apart from New because the book has notices of its own.
func (n *Notifier) Start(book *account.Book) {
	ctx, stop := context.WithCancel(context.Background())
	n.stop = stop
	n.stopped.Go(func() {
		for {
			select {
			case m := <-n.queue:
				n.deliver(ctx, book, m)
			case <-n.closing:
				for len(n.queue) > 0 && ctx.Err() == nil {
					n.deliver(ctx, book, <-n.queue)
				}
				return
			}
		}
	})
}

// Notify posts a notice that quotes nobody.
func (n *Notifier) Notify(text string) { n.Post(Message{Text: text}) }

// Post queues a message. When the queue is full, on-call is later told how many were missed.
func (n *Notifier) Post(m Message) {
	n.log.Warn("notice for on-call", "text", m.Text)
	if n.webhook == nil {
		return
	}
	select {
	case n.queue <- m:
	default:
		n.dropped.Add(1)
	}
}

func (n *Notifier) deliver(ctx context.Context, book *account.Book, m Message) {
	if missed := n.dropped.Swap(0); missed > 0 {
		m.Text += fmt.Sprintf(" (%d later notices did not fit the queue; the router's log has them.)", missed)
	}
	if err := n.webhook.send(ctx, book, m); err != nil {
		n.log.Error("a notice could not be delivered to notify.webhook_url", "error", err)
	}
}

// Close delivers what it can within two seconds.
func (n *Notifier) Close() error {
	close(n.closing)
	defer time.AfterFunc(drainTime, n.stop).Stop()
	n.stopped.Wait()
	n.stop()
	return nil
}
