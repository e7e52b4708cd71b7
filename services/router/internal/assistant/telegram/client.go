package telegram

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/notify"
)

const (
	longestMessage = 4096
	// pollTime is how long Telegram is asked to hold a poll, and a second.
	pollTime = 31 * time.Second
)

// newAPI returns a client that makes no call yet. The library's own handlers would log users' text.
func newAPI(cfg *config.Telegram, more ...bot.Option) (*bot.Bot, error) {
	client := notify.NewClient()
	client.Timeout = pollTime + 10*time.Second
	return bot.New(string(cfg.Token), append([]bot.Option{
		bot.WithServerURL(cfg.BaseURL), bot.WithHTTPClient(pollTime, client), bot.WithSkipGetMe(), bot.WithErrorsHandler(func(error) {}),
	}, more...)...)
}

// Channels returns one for each allowed chat, or none if the bot is off.
func Channels(cfg *config.Telegram) (channels []*notify.Channel, err error) {
	if cfg == nil || cfg.Token == "" {
		return nil, nil
	}
	api, apiErr := newAPI(cfg)
	base, baseErr := url.Parse(cfg.BaseURL)
	if err := errors.Join(apiErr, baseErr); err != nil {
		return nil, fmt.Errorf("notify.telegram: %w", err)
	}
	for _, chat := range cfg.Chats {
		channels = append(channels, &notify.Channel{
			ID: channelID(int64(chat)), Kind: "telegram", Host: base.Host, Notices: slices.Contains(cfg.NoticeChats, chat),
			AllowLocalOnly: cfg.AllowLocalOnly, Longest: longestMessage,
			Send: func(ctx context.Context, text string, reply *notify.Reply) error {
				if _, err := api.SendMessage(ctx, message(int64(chat), text, reply)); err != nil {
					return explain(cfg, err)
				}
				return nil
			},
		})
	}
	return channels, nil
}

func channelID(chat int64) string { return fmt.Sprint("telegram/", chat) }

var (
	htmlEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// Telegram makes a mention of any @name outside code, and pings its owner.
	mention = regexp.MustCompile(`\B@\w+`)
)

func message(chat int64, text string, reply *notify.Reply) *bot.SendMessageParams {
	m := &bot.SendMessageParams{
		ChatID: chat, ParseMode: models.ParseModeHTML, Text: mention.ReplaceAllString(htmlEscaper.Replace(text), "<code>$0</code>"),
		// A preview would have Telegram fetch any link that an alert or a model wrote.
		LinkPreviewOptions: &models.LinkPreviewOptions{IsDisabled: new(true)},
	}
	if reply != nil {
		m.MessageThreadID, m.ReplyParameters = reply.Thread, &models.ReplyParameters{MessageID: reply.To, AllowSendingWithoutReply: true}
	}
	return m
}

// explain replaces the library's error, which may quote the URL with the token in it, a reply's body or a user's message.
func explain(cfg *config.Telegram, err error) *notify.Refusal {
	limit, limited := errors.AsType[*bot.TooManyRequestsError](err)
	move, moved := errors.AsType[*bot.MigrateError](err)
	refusal := &notify.Refusal{Reason: "Telegram failed, or gave a reply that cannot be read"}
	switch network := notify.WithoutURL(err); {
	case network != nil:
		refusal.Reason = network.Error()
	case limited:
		refusal.Reason, refusal.RetryAfter = "Telegram asks for fewer messages", time.Duration(limit.RetryAfter)*time.Second
	case moved:
		refusal.Reason, refusal.Final = fmt.Sprintf("the group is now the chat %d; change notify.telegram.chats", move.MigrateToChatID), true
	case errors.Is(err, bot.ErrorUnauthorized), errors.Is(err, bot.ErrorNotFound):
		refusal.Reason = "Telegram does not know the token in " + cfg.TokenEnv
	case errors.Is(err, bot.ErrorConflict):
		refusal.Reason = "another program polls for this bot, or it has a webhook; routers need one database, or a bot each"
	case errors.Is(err, bot.ErrorForbidden), errors.Is(err, bot.ErrorBadRequest):
		refusal.Reason, refusal.Final = err.Error(), true
	}
	_, secret, _ := strings.Cut(string(cfg.Token), ":")
	refusal.Reason = fmt.Sprintf("%.200s", strings.ReplaceAll(refusal.Reason, secret, "[redacted]"))
	return refusal
}
