// Package notify tells on-call, through the team's webhook and chats.
//
// A channel is a cloud: it gets the text of local-only work only if it says
// allow_local_only, and every try is a row of the ledger. Channels never wait for each other.
//
// A message about something stored is committed with it, and is delivered at least once,
// by one router. Any other waits in memory, since it may be about the database itself.
package notify

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/lease"
)

// drainTime bounds how long Close goes on delivering.
const drainTime = 2 * time.Second

// A Ledger records each try at a delivery, for which there is no model.
type Ledger interface {
	Record(*config.Model, *tokensv1.Attempt)
}

// Options are a notifier's parts.
type Options struct {
	// DB has [Schema].
	DB  *database.DB
	Log *slog.Logger
	// Guest marks a short-lived router, whose channels may not be the server's. It leaves the outbox alone.
	Guest bool
}

// A Delivery is what a notifier can only be given later: the ledger has notices of its
// own, and the address is known once the server listens.
type Delivery struct {
	Ledger Ledger
	Leases *lease.Keeper
	// PublicURL may return nothing, and messages then have no link.
	PublicURL func() string
}

// A Notifier delivers messages in the background. It is safe for concurrent use.
type Notifier struct {
	Options
	Delivery
	failures metric.Int64Counter

	mu      sync.Mutex
	lanes   []*lane
	started bool

	// Once closing has ended nothing more is waited for, and cutOff ends what is being sent.
	closing, cutOff context.Context
	close, cut      context.CancelFunc
	running         sync.WaitGroup
}

// A lane is the messages that wait for one channel.
type lane struct {
	id string
	// channel is nil while the policy has none with this id.
	channel atomic.Pointer[Channel]
	queue   chan Message
	dropped atomic.Int64
	bell    background.Bell
}

// New returns a notifier that holds its messages until [Notifier.Start].
func New(opts Options) *Notifier {
	n := &Notifier{Options: opts}
	// It fails only on a malformed name, and gives a counter even then.
	n.failures, _ = otel.Meter("signalbox").Int64Counter("signalbox.notices.failed", metric.WithDescription("Tries at a webhook or a chat that failed."))
	n.closing, n.close = context.WithCancel(context.Background())
	n.cutOff, n.cut = context.WithCancel(context.Background())
	return n
}

// Use replaces the channels. Messages that wait go to the one that now has their channel's id, under its rules.
func (n *Notifier) Use(channels []*Channel) {
	n.mu.Lock()
	defer n.mu.Unlock()
	byID := make(map[string]*Channel)
	for _, c := range channels {
		byID[c.ID] = c
	}
	for _, l := range n.lanes {
		l.channel.Store(byID[l.id])
		delete(byID, l.id)
	}
	for id, c := range byID {
		l := &lane{id: id, queue: make(chan Message, backlog), bell: background.NewBell()}
		l.channel.Store(c)
		if n.lanes = append(n.lanes, l); n.started {
			n.serve(l)
		}
	}
}

// Start begins to deliver.
func (n *Notifier) Start(d Delivery) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.Delivery, n.started = d, true
	for _, l := range n.lanes {
		n.serve(l)
	}
}

func (n *Notifier) serve(l *lane) {
	n.running.Go(func() { n.serveQueue(l) })
	if !n.Guest {
		n.running.Go(func() { n.serveOutbox(l) })
	}
}

func (n *Notifier) lanesFor(m *Message) (lanes []*lane) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, l := range n.lanes {
		if c := l.channel.Load(); c != nil && (m.Reply == nil && c.Notices || m.Reply != nil && m.Reply.Channel == l.id) {
			lanes = append(lanes, l)
		}
	}
	return lanes
}

func (n *Notifier) logNotice(m *Message) {
	if m.Reply == nil {
		n.Log.Warn("notice for on-call", "text", m.Text)
	}
}

// Close delivers what it can within two seconds. What is in the outbox stays there.
func (n *Notifier) Close() error {
	n.mu.Lock()
	n.started = false
	n.mu.Unlock()
	n.close()
	defer time.AfterFunc(drainTime, n.cut).Stop()
	n.running.Wait()
	n.cut()
	return nil
}
