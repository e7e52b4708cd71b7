// Package telegram is the bot: a channel for notices, and a way into chat.
//
// It reads and writes allow-listed chats only. One router polls, under a lease, and
// stores what it hears; any router answers, one message of a chat at a time; replies
// leave by the outbox, under the local-only rule. The token is in every URL, so no
// error of the library is passed on as it is.
package telegram

import (
	"context"
	"embed"
	"log/slog"
	"sync"

	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/chat"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/ground"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/lease"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/notify"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

//go:embed migrations
var migrations embed.FS

// Schema is the bot's tables.
var Schema = database.Schema{Name: "telegram", Migrations: migrations}

// A Chat answers a conversation's next message.
type Chat interface {
	Send(context.Context, chat.Message) (*ground.Answer, *llm.Error)
}

// A Guard knows the holders of API keys.
type Guard interface {
	Ready() bool
	Holder(ctx context.Context, secret string) (*access.Principal, error)
}

// A Bot is its parts.
type Bot struct {
	// Config is nil without a bot.
	Config *config.Telegram
	// DB has [Schema].
	DB     *database.DB
	Leases *lease.Keeper
	Chat   Chat
	Guard  Guard
	// Outbox has the bot's [Channels].
	Outbox notify.Outbox
	Log    *slog.Logger

	heard background.Bell
}

// Run serves chats until the context ends. A message that is not answered by then is answered later.
func (b *Bot) Run(ctx context.Context) {
	if b.Config == nil || b.Config.Token == "" {
		return
	}
	b.heard = background.NewBell()
	var polling sync.WaitGroup
	defer polling.Wait()
	polling.Go(func() {
		b.Leases.Share(ctx, b.Log, lease.Queue{Complaint: "Telegram cannot be polled", Bell: background.NewBell(), Find: unpolled, Do: b.poll})
	})
	b.Leases.Share(ctx, b.Log, lease.Queue{Complaint: "a Telegram message cannot be answered", Bell: b.heard, Find: b.waiting, Do: b.answerNext})
}
