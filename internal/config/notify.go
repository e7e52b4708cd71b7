package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Notify says where on-call hears of alerts, budgets, handoffs and refusals.
type Notify struct {
	WebhookURL string `yaml:"webhook_url"`
	// AllowLocalOnly lets the webhook carry the text of local-only work.
	AllowLocalOnly bool `yaml:"allow_local_only"`
	// PublicURL is where people reach the router, for links to the console.
	PublicURL string `yaml:"public_url"`
	// Telegram is nil without a bot.
	Telegram *Telegram `yaml:"telegram"`
}

// Telegram is a bot that carries notices, and answers in chats.
type Telegram struct {
	// Chats are the only ones that the bot reads or writes.
	Chats []ChatID `yaml:"chats"`
	// NoticeChats are those of them that get notices; by default, all.
	NoticeChats []ChatID `yaml:"notice_chats"`
	// AllowLocalOnly lets the bot carry the text of local-only work.
	AllowLocalOnly bool   `yaml:"allow_local_only"`
	BaseURL        string `yaml:"base_url"`
	TokenEnv       string `yaml:"token_env"`
	// KeyEnv names the variable with the Signalbox API key that the bot chats as.
	KeyEnv string `yaml:"key_env"`

	// Token is empty when its variable holds none, and the bot is then off.
	Token Secret `yaml:"-"`
	Key   Secret `yaml:"-"`
}

// A ChatID names a Telegram chat. A group's is negative.
type ChatID int64

// UnmarshalText reads a number.
func (c *ChatID) UnmarshalText(text []byte) error {
	id, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil || id == 0 {
		return errors.New("write the chat's numeric id, such as -1001234567890")
	}
	*c = ChatID(id)
	return nil
}

var botToken = regexp.MustCompile(`^\d+:[\w-]+$`)

func (c *Config) resolveNotify(f *faults, getenv func(string) string) {
	n := &c.Notify
	if _, ok := parseHTTPURL(n.WebhookURL); !ok && n.WebhookURL != "" {
		f.add("notify.webhook_url", "must start with http:// or https://")
	}
	if n.PublicURL != "" {
		resolveBase(f, "notify.public_url", &n.PublicURL)
	}
	if t := n.Telegram; t != nil {
		t.resolve(f, getenv)
		if !botToken.MatchString(string(t.Token)) {
			t.Token = ""
			c.Warnings = append(c.Warnings, f.describe("notify.telegram", "the bot is off; set %s to the token that BotFather gave", t.TokenEnv))
		}
	}
}

func (t *Telegram) resolve(f *faults, getenv func(string) string) {
	const at = "notify.telegram."
	orDefault(&t.BaseURL, "https://api.telegram.org")
	orDefault(&t.TokenEnv, "TELEGRAM_BOT_TOKEN")
	orDefault(&t.KeyEnv, "SIGNALBOX_TELEGRAM_KEY")
	resolveBase(f, at+"base_url", &t.BaseURL)
	for key, name := range map[string]string{"token_env": t.TokenEnv, "key_env": t.KeyEnv} {
		if !envName.MatchString(name) {
			f.add(at+key, "must be the name of an environment variable, not the secret itself")
		}
	}
	t.Token, t.Key = Secret(strings.TrimSpace(getenv(t.TokenEnv))), Secret(strings.TrimSpace(getenv(t.KeyEnv)))
	if len(t.Chats) == 0 {
		f.add(at+"chats", "is empty; list the ids of the chats that may use the bot")
	}
	for i, chat := range t.NoticeChats {
		if !slices.Contains(t.Chats, chat) {
			f.add(fmt.Sprintf("%snotice_chats[%d]", at, i), "is not in chats; add it there too")
		}
	}
	if t.NoticeChats == nil {
		t.NoticeChats = t.Chats
	}
	t.Chats, t.NoticeChats = distinct(t.Chats), distinct(t.NoticeChats)
}

func distinct(chats []ChatID) []ChatID { return slices.Compact(slices.Sorted(slices.Values(chats))) }

// resolveBase checks a URL that paths are added to.
func resolveBase(f *faults, path string, base *string) {
	*base = strings.TrimRight(strings.TrimSpace(*base), "/")
	if u, ok := parseHTTPURL(*base); !ok || u.User != nil || strings.ContainsAny(*base, "?#") {
		f.add(path, "must look like https://host, with no query or password")
	}
}
