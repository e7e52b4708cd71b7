package telegram

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/lease"
)

const (
	// quietTime is the least time between two log lines of a kind.
	quietTime  = time.Minute
	retryPause = 2 * time.Second
)

func unpolled(_ context.Context, running int) ([]string, error) {
	if running > 0 {
		return nil, nil
	}
	return []string{"telegram"}, nil
}

// A poller is one router's turn at polling.
type poller struct {
	*Bot
	me                  *models.User
	failures, strangers seldom
}

// seldom keeps an outage, or a stranger, from filling the log.
type seldom struct {
	mu   sync.Mutex
	last time.Time
}

func (s *seldom) do(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.last) >= quietTime {
		s.last = time.Now()
		f()
	}
}

func (b *Bot) poll(ctx context.Context, _ *lease.Lease) error {
	p := &poller{Bot: b}
	complain := func(err error) {
		if ctx.Err() == nil {
			p.failures.do(func() {
				b.Log.Warn("cannot hear from Telegram; this is reported at most once a minute", "error", explain(b.Config, err))
			})
		}
	}
	// One update at a time, so that they are stored in order, and few are confirmed before they are stored.
	api, err := newAPI(b.Config, bot.WithErrorsHandler(complain), bot.WithDefaultHandler(p.hear), bot.WithNotAsyncHandlers(),
		bot.WithAllowedUpdates(bot.AllowedUpdates{models.AllowedUpdateMessage}))
	if err != nil {
		return err
	}
	for {
		if p.me, err = api.GetMe(ctx); err == nil {
			break
		}
		if complain(err); !background.Pause(ctx, max(retryPause, explain(b.Config, err).RetryAfter), nil) {
			return nil
		}
	}
	b.Log.Info("polling Telegram", "bot", p.me.Username)
	api.Start(ctx)
	return nil
}

// hear does not return until the message is stored, which holds back the updates after it.
func (p *poller) hear(ctx context.Context, _ *bot.Bot, update *models.Update) {
	m := update.Message
	if m == nil {
		return
	}
	if !p.allows(m.Chat.ID) {
		p.strangers.do(func() {
			p.Log.Info("ignored a Telegram chat; to let it use the bot, add it to notify.telegram.chats", "chat", m.Chat.ID)
		})
		return
	}
	text, meant := addressed(m, p.me)
	if !meant {
		return
	}
	in := &incoming{place: place{chat: m.Chat.ID}, id: m.ID, text: text}
	if m.IsTopicMessage {
		in.thread = m.MessageThreadID
	}
	for {
		err := p.store(ctx, in)
		if err == nil {
			p.heard.Ring()
			return
		}
		p.failures.do(func() { p.Log.Error("a Telegram message cannot be stored", "error", err) })
		if !background.Pause(ctx, retryPause, nil) {
			return
		}
	}
}

func (b *Bot) allows(chat int64) bool { return slices.Contains(b.Config.Chats, config.ChatID(chat)) }

var command = regexp.MustCompile(`^(/[\w-]+)(?:@(\w+))?(\s|$)`)

// addressed returns a message's text without the bot's name, and whether it is meant for
// the bot. In a group that takes a command of its own, a mention, or a reply to it.
func addressed(m *models.Message, me *models.User) (text string, meant bool) {
	text = strings.TrimSpace(cmp.Or(m.Text, m.Caption))
	private := m.Chat.Type == models.ChatTypePrivate
	if at := command.FindStringSubmatch(text); at != nil {
		text = at[1] + at[3] + text[len(at[0]):]
		if at[2] != "" {
			return text, strings.EqualFold(at[2], me.Username)
		}
		return text, private || isCommand(strings.ToLower(at[1]))
	}
	if bare := regexp.MustCompile(`(?i)\B@`+regexp.QuoteMeta(me.Username)+`\b[,:]?`).ReplaceAllString(text, ""); bare != text {
		return strings.TrimSpace(bare), true
	}
	to := m.ReplyToMessage
	return text, private || text != "" && to != nil && to.From != nil && to.From.ID == me.ID
}
