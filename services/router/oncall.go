package router

import (
	"cmp"
	"context"
	"reflect"
	"sync"
	"time"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/internal/server"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/alert"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/chat"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/ground"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/lease"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/notify"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/telegram"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/rpc"
)

// newNotifier returns one whose channels follow the policy.
func newNotifier(srv *server.Server, db *database.DB, guest bool) (*notify.Notifier, error) {
	notifier := notify.New(notify.Options{DB: db, Log: srv.Log, Guest: guest})
	prepare := func(cfg *config.Config) (func(), error) {
		chats, err := telegram.Channels(cfg.Notify.Telegram)
		return func() { notifier.Use(append(notify.Webhooks(cfg.Notify), chats...)) }, err
	}
	commit, err := prepare(srv.Config)
	commit()
	srv.OnReload(prepare)
	return notifier, err
}

func startNotifier(srv *server.Server, notifier *notify.Notifier, ledger notify.Ledger, leases *lease.Keeper) {
	start := func(own string) {
		publicURL := func() string { return cmp.Or(srv.Policy().Notify.PublicURL, own) }
		notifier.Start(notify.Delivery{Ledger: ledger, Leases: leases, PublicURL: publicURL})
	}
	if notifier.Guest {
		start("")
	} else {
		srv.OnStart(func() { start(srv.URL()) })
	}
	srv.OnClose(notifier.Close)
}

// mountOnCall adds alerts and the Telegram bot. A guest takes on none of their work.
func mountOnCall(ctx context.Context, srv *server.Server, notifier *notify.Notifier, leases *lease.Keeper, asker *ground.Asker, conversations *chat.Service) {
	alerts := alert.New(alert.Options{
		Config: func() config.Alerts { return srv.Policy().Alerts },
		DB:     notifier.DB, Leases: leases, Asker: asker, Decider: asker.Pipeline, Outbox: notifier, Log: srv.Log,
	})
	routerv1.RegisterAlertServiceServer(srv, &rpc.Alerts{Service: alerts})
	if notifier.Guest {
		return
	}
	bot := telegram.Bot{DB: notifier.DB, Leases: leases, Chat: conversations, Guard: srv.Guard, Outbox: notifier, Log: srv.Log}

	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	srv.OnStart(func() {
		running.Go(func() { alerts.Run(ctx) })
		running.Go(func() { runBot(ctx, srv, bot) })
	})
	srv.OnClose(func() error {
		stop()
		running.Wait()
		return nil
	})
}

// runBot starts the bot again whenever its settings have changed.
func runBot(ctx context.Context, srv *server.Server, bot telegram.Bot) {
	for ctx.Err() == nil {
		bot.Config = srv.Policy().Notify.Telegram
		current, retire := context.WithCancel(ctx)
		var running sync.WaitGroup
		running.Go(func() { bot.Run(current) })
		for background.Pause(ctx, time.Second, nil) && reflect.DeepEqual(bot.Config, srv.Policy().Notify.Telegram) {
			continue
		}
		retire()
		running.Wait()
	}
}
