package e2e_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/signalbox-router/signalbox/tests/suite"
)

const (
	telegramUser  = 4242
	telegramGroup = -1001234567890
)

var telegramSecret = strings.Repeat("Tk9_", 8) + "-zz"

func telegramEnv() string { return "TELEGRAM_BOT_TOKEN=777:" + telegramSecret }

// A telegramFake is the Bot API for one bot. It turns down what Telegram turns down.
type telegramFake struct {
	URL string
	t   *testing.T

	mu sync.Mutex
	// updates holds every one; those before confirmed are not sent again.
	updates   []string
	confirmed int
	// polls numbers the calls of getUpdates, and conflicts counts those that a later one ended.
	polls, conflicts int
	sent             []telegramSent
	// faults answer the next calls of sendMessage.
	faults []http.HandlerFunc
}

type telegramSent struct {
	chat, thread, replyTo int64
	// text is as people see it, and pings are the users whom it mentions.
	text  string
	pings []string
}

func startTelegram(t *testing.T) *telegramFake {
	f := &telegramFake{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch method, known := strings.CutPrefix(r.URL.Path, "/bot777:"+telegramSecret+"/"); {
		case !known:
			telegramRefuse(w, http.StatusUnauthorized, "Unauthorized", "")
		case method == "getMe":
			fmt.Fprint(w, `{"ok": true, "result": {"id": 777, "is_bot": true, "first_name": "Signalbox", "username": "signal_bot"}}`)
		case method == "getUpdates":
			f.getUpdates(w, r)
		case method == "sendMessage":
			f.sendMessage(w, r)
		default:
			telegramRefuse(w, http.StatusNotFound, "Not Found", "")
		}
	}))
	t.Cleanup(server.Close)
	f.URL = server.URL
	return f
}

// settings are for [alertsRig.policy], with more after a comma.
func (f *telegramFake) settings(more string) string {
	return fmt.Sprintf(", telegram: {base_url: %q, chats: [%d, %d], notice_chats: [%[3]d]%s}", f.URL, telegramUser, telegramGroup, more)
}

func telegramRefuse(w http.ResponseWriter, code int, description, parameters string) {
	w.WriteHeader(code)
	fmt.Fprintf(w, `{"ok": false, "error_code": %d, "description": %q, "parameters": {%s}}`, code, description, parameters)
}

func (f *telegramFake) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

func (f *telegramFake) getUpdates(w http.ResponseWriter, r *http.Request) {
	offset, _ := strconv.Atoi(r.FormValue("offset"))
	timeout, _ := strconv.Atoi(r.FormValue("timeout"))
	if timeout == 0 {
		f.t.Error("getUpdates does not wait, so it would spin")
	}
	var mine int
	f.locked(func() {
		f.polls++
		mine, f.confirmed = f.polls, max(f.confirmed, offset-1)
	})
	for until, answered := time.Now().Add(time.Duration(timeout)*time.Second), false; !answered && r.Context().Err() == nil; time.Sleep(5 * time.Millisecond) {
		f.locked(func() {
			if answered = f.polls != mine; answered {
				f.conflicts++
				telegramRefuse(w, http.StatusConflict, "Conflict: terminated by other getUpdates request", "")
			} else if answered = f.confirmed < len(f.updates) || time.Now().After(until); answered {
				fmt.Fprintf(w, `{"ok": true, "result": [%s]}`, strings.Join(f.updates[f.confirmed:], ","))
			}
		})
	}
}

var (
	telegramCode    = regexp.MustCompile(`<code>[^<>]*</code>`)
	telegramEscapes = regexp.MustCompile(`&(amp|lt|gt|quot);`)
)

func (f *telegramFake) sendMessage(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.faults) > 0 {
		fault := f.faults[0]
		f.faults = f.faults[1:]
		fault(w, r)
		return
	}
	m := telegramSent{text: r.FormValue("text"), replyTo: gjson.Get(r.FormValue("reply_parameters"), "message_id").Int()}
	m.chat, _ = strconv.ParseInt(r.FormValue("chat_id"), 10, 64)
	m.thread, _ = strconv.ParseInt(r.FormValue("message_thread_id"), 10, 64)
	prose, mode, fault := m.text, r.FormValue("parse_mode"), ""
	if mode == "HTML" {
		prose = telegramCode.ReplaceAllString(m.text, " ")
		m.text = html.UnescapeString(strings.NewReplacer("<code>", "", "</code>", "").Replace(m.text))
	}
	m.pings = rulesCaptures(`\B@(\w{4,})`, prose)
	switch {
	case m.chat != telegramUser && m.chat != telegramGroup:
		fault = "chat not found"
	case !utf8.ValidString(m.text):
		fault = "text must be encoded in UTF-8"
	case mode != "" && (mode != "HTML" || strings.ContainsAny(telegramEscapes.ReplaceAllString(prose, ""), "<>&")):
		fault = "can't parse entities"
	case strings.TrimSpace(m.text) == "":
		fault = "message text is empty"
	case len(utf16.Encode([]rune(m.text))) > 4096:
		fault = "message is too long"
	}
	if fault != "" {
		f.t.Errorf("sendMessage: %s: %.200q", fault, r.FormValue("text"))
		telegramRefuse(w, http.StatusBadRequest, "Bad Request: "+fault, "")
		return
	}
	f.sent = append(f.sent, m)
	fmt.Fprintf(w, `{"ok": true, "result": {"message_id": %d, "date": 1, "chat": {"id": %d}}}`, 9000+len(f.sent), m.chat)
}

// say has a user write to the bot, with more fields after a comma, and returns the message's id.
func (f *telegramFake) say(chat int64, text, more string) (id int64) {
	kind := "private"
	if chat < 0 {
		kind = "supergroup"
	}
	quoted, _ := json.Marshal(text)
	f.locked(func() {
		id = int64(len(f.updates) + 1)
		f.updates = append(f.updates, fmt.Sprintf(`{"update_id": %d, "message": {"message_id": %[1]d, "date": %d, "chat": {"id": %d, "type": %q},
			"from": {"id": 1, "is_bot": false, "first_name": "A"}, "text": %s%s}}`, id, time.Now().Unix(), chat, kind, quoted, more))
	})
	return id
}

func (f *telegramFake) where(keep func(telegramSent) bool) (found []telegramSent) {
	f.locked(func() { found = slices.DeleteFunc(slices.Clone(f.sent), func(m telegramSent) bool { return !keep(m) }) })
	return found
}

func (f *telegramFake) await(what string, keep func(telegramSent) bool) telegramSent {
	f.t.Helper()
	suite.Eventually(f.t, what, func() bool { return len(f.where(keep)) > 0 })
	return f.where(keep)[0]
}

func (f *telegramFake) awaitText(part string) telegramSent {
	f.t.Helper()
	return f.await("a message with "+part, func(m telegramSent) bool { return strings.Contains(m.text, part) })
}

// ask returns the first part of the bot's reply.
func (f *telegramFake) ask(chat int64, text, more string) telegramSent {
	f.t.Helper()
	id := f.say(chat, text, more)
	return f.await("a reply to "+text, func(m telegramSent) bool { return m.replyTo == id })
}

func (f *telegramFake) all() []telegramSent { return f.where(func(telegramSent) bool { return true }) }
