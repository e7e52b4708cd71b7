// Package router is the service that answers callers: it picks a model for each
// request, has it answered, and fronts the other three services.
package router

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/internal/server"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/alert"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/chat"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/ground"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/handoff"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/lease"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/notify"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/telegram"
	"github.com/signalbox-router/signalbox/services/router/internal/core/account"
	"github.com/signalbox-router/signalbox/services/router/internal/core/account/spool"
	"github.com/signalbox-router/signalbox/services/router/internal/core/admit"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/console"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/routes"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/rest"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/rpc"
)

// Options are a router's peers: the services themselves in one process, or else their clients.
type Options struct {
	Judges    Judges
	Knowledge Knowledge
	Ledger    account.Peer
	History   History
	// Rates is nil for a router that can have no replicas.
	Rates admit.Rates
	// Guest marks a short-lived router, which shares the data folder with any others.
	Guest bool
}

// A Service is a router that has been added to a server.
type Service struct {
	srv      *server.Server
	book     *account.Book
	pipeline *pipeline.Pipeline
}

// Mount adds a router to a server, which also closes it. The REST facade gets routes
// for all four services: register the other three with [Service.Front].
func Mount(ctx context.Context, srv *server.Server, opts Options) (*Service, error) {
	s := &Service{srv: srv}
	db, err := database.Open(ctx, srv.Storage(), "router", handoff.Schema, chat.Schema, lease.Schema, notify.Schema, alert.Schema, telegram.Schema)
	if err != nil {
		return nil, err
	}
	srv.OnClose(db.Close)

	notifier, err := newNotifier(srv, db, opts.Guest)
	if err != nil {
		return nil, err
	}
	if s.book, err = openBook(srv, opts, notifier); err != nil {
		return nil, err
	}
	srv.OnClose(s.book.Close)
	leases, err := lease.Open(ctx, db, s.book.RouterID())
	if err != nil {
		return nil, err
	}
	startNotifier(srv, notifier, s.book, leases)

	desk, err := handoff.Open(ctx, db, notifier, srv.Log)
	if err != nil {
		return nil, err
	}
	srv.OnClose(desk.Close)

	pool := admit.NewPool(opts.Rates, s.book.RouterID(), srv.Log)
	srv.OnClose(pool.Close)
	fleet := upstream.NewFleet(srv.Config, upstream.Network, pool)
	intent, scorer := opts.Judges()
	p, err := pipeline.New(pipeline.Options{
		Config: srv.Config, Log: srv.Log, Intent: intent, Scorer: scorer,
		Fleet: fleet, Book: s.book, Desk: desk, Notifier: notifier,
	})
	if err != nil {
		return nil, errors.Join(err, fleet.Close())
	}
	srv.OnClose(func() error { return errors.Join(p.Close(), p.Current().Fleet.Close()) })
	s.pipeline = p
	s.follow(opts.Judges)
	mountOnCall(ctx, srv, notifier, leases, &ground.Asker{Pipeline: p, Knowledge: opts.Knowledge}, mountChat(ctx, srv, db, p, opts.Knowledge))

	routerv1.RegisterRouterServiceServer(srv, &rpc.Router{Pipeline: p})
	routerv1.RegisterHandoffServiceServer(srv, desk)
	routerv1.RegisterDegradationServiceServer(srv, &rpc.Degradation{Pipeline: p, Desk: desk})
	s.mountReplay(opts.History)
	routes.Mount(srv, p)
	srv.HandleOpen("GET "+console.Path, http.HandlerFunc(console.Serve))
	return s, rest.Mount(ctx, srv, restServices...)
}

var restServices = []rest.Register{
	rest.Service(routerv1.RegisterRouterServiceHandlerClient, routerv1.NewRouterServiceClient),
	rest.Service(routerv1.RegisterChatServiceHandlerClient, routerv1.NewChatServiceClient),
	rest.Service(routerv1.RegisterAlertServiceHandlerClient, routerv1.NewAlertServiceClient),
	rest.Service(routerv1.RegisterHandoffServiceHandlerClient, routerv1.NewHandoffServiceClient),
	rest.Service(routerv1.RegisterDegradationServiceHandlerClient, routerv1.NewDegradationServiceClient),
	rest.Service(routerv1.RegisterReplayServiceHandlerClient, routerv1.NewReplayServiceClient),
	rest.Service(intentv1.RegisterIntentServiceHandlerClient, intentv1.NewIntentServiceClient),
	rest.Service(scorerv1.RegisterScorerServiceHandlerClient, scorerv1.NewScorerServiceClient),
	rest.Service(scorerv1.RegisterKnowledgeServiceHandlerClient, scorerv1.NewKnowledgeServiceClient),
	rest.Service(tokensv1.RegisterUsageServiceHandlerClient, tokensv1.NewUsageServiceClient),
	rest.Service(tokensv1.RegisterKeyServiceHandlerClient, tokensv1.NewKeyServiceClient),
}

// mostGuests is how many guests can run at once, each with a spool that the next reuses.
const mostGuests = 64

func openBook(srv *server.Server, opts Options, notifier *notify.Notifier) (*account.Book, error) {
	book := account.Options{
		Dir: srv.DataDir, Config: srv.Config, Peer: opts.Ledger, Log: srv.Log,
		Notify: func(n account.Notice) { notifier.Notify(n.String()) },
	}
	for guest := 1; ; guest++ {
		if opts.Guest {
			book.Dir = filepath.Join(srv.DataDir, "guests", fmt.Sprint(guest))
		}
		if b, err := account.Open(book); !opts.Guest || guest == mostGuests || !errors.Is(err, spool.ErrInUse) {
			return b, err
		}
	}
}
