package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/internal/config"
)

func TestTelegramSettings(t *testing.T) {
	getenv := func(name string) string { return map[string]string{"TELEGRAM_BOT_TOKEN": " 1:zanzibar\n"}[name] }
	cfg, err := config.Parse("", []byte(`notify: {telegram: {chats: [7, "-1001234567890123", 7]}}`), getenv)
	if err != nil {
		t.Fatal(err)
	}
	bot := cfg.Notify.Telegram
	if bot.Token != "1:zanzibar" || fmt.Sprint(bot.NoticeChats) != "[-1001234567890123 7]" || strings.Contains(fmt.Sprintf("%+v", bot), "zanzibar") {
		t.Errorf("got %+v", bot)
	}
	for policy, want := range map[string]string{
		`notify: {telegram: {}}`:                                    "notify.telegram.chats: is empty",
		`notify: {telegram: {chats: ["@ops"]}}`:                     "numeric id",
		`notify: {telegram: {chats: [1], notice_chats: [2]}}`:       "notice_chats[0]: is not in chats",
		`notify: {telegram: {chats: [1], token_env: "1:zanzibar"}}`: "not the secret itself",
		`notify: {telegram: {chats: [1], base_url: "bots:80"}}`:     "base_url: must look like",
		`notify: {public_url: "https://signalbox.example/#/"}`:      "public_url: must look like",
		`alerts: {concurrency: 0}`:                                  "must be 1 or more",
	} {
		if _, err := config.Parse("", []byte(policy), getenv); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "zanzibar") {
			t.Errorf("%s: %v, want %q", policy, err, want)
		}
	}
}
