package e2e_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

const telegramQuery = "List the pods in the shop namespace"

func TestTheBotChatsInAllowedChatsOnly(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		tg := startTelegram(t)
		rig := newAlertsRig(t).start(topology, tg.settings(""), "", telegramEnv())
		rig.answer(fake.Text("Raise it to 80 [1]."))
		tg.say(999, "a stranger asks", "")
		tg.say(telegramGroup, "people talk among themselves", "")
		tg.say(telegramGroup, "/ask@other_bot is this yours", "")

		alertsWant(t, tg.ask(telegramUser, "/start", "").text, "/learn")
		alertsWant(t, tg.ask(telegramUser, "/learn@signal_bot The pool size of checkout is set by POOL_SIZE.", "").text, "Learned")
		const topic = `, "is_topic_message": true, "message_thread_id": 7`
		reply := tg.ask(telegramGroup, "@Signal_Bot what sets the pool size of checkout?", topic)
		if alertsWant(t, reply.text, "Raise it to 80 [1].\n[1] The pool size"); reply.chat != telegramGroup || reply.thread != 7 {
			t.Errorf("the reply went to %+v", reply)
		}
		latest := func() string {
			calls := slices.DeleteFunc(rig.local.Calls(), func(c fake.Call) bool { return !strings.HasSuffix(c.LastUserText(), telegramQuery) })
			return string(calls[len(calls)-1].Body)
		}
		tg.ask(telegramGroup, telegramQuery, topic+`, "reply_to_message": {"message_id": 9003, "date": 1, "chat": {"id": 1}, "from": {"id": 777}}`)
		alertsWant(t, latest(), "what sets the pool size")
		tg.ask(telegramGroup, "/new", topic)
		if tg.ask(telegramGroup, "/ask "+telegramQuery, topic); strings.Contains(latest(), "what sets the pool size") {
			t.Error("a new conversation has the old one's history")
		}

		if len(tg.all()) != 6 || rig.local.Received("stranger") || rig.local.Received("themselves") || rig.local.Received("yours") {
			t.Errorf("the bot sent %+v", tg.all())
		}
		alertsWant(t, rig.Logs(), "chat=999")
	})
}

func TestLocalOnlyTextReachesOnlyAChannelThatAllowsIt(t *testing.T) {
	t.Parallel()
	for _, allowed := range []bool{false, true} {
		t.Run(fmt.Sprint("allowed=", allowed), func(t *testing.T) {
			tg := startTelegram(t)
			rig := newAlertsRig(t).start(suite.OneProcess, fmt.Sprintf(", allow_local_only: %t%s", !allowed, tg.settings(fmt.Sprint(", allow_local_only: ", allowed))), "", telegramEnv())
			rig.answer(fake.Text("It is about zanzibar."))
			id := rig.send(alertsFiring("Private", "warning"), "X-Signalbox-Local-Only: true")
			notice, reply := tg.awaitText("/ui/#/alerts/"+id), tg.ask(telegramUser, "Why does the checkout pod keep crashing?", "")
			if strings.Contains(notice.text, "zanzibar") != allowed || strings.Contains(reply.text, "zanzibar") != allowed || notice.chat != telegramGroup {
				t.Errorf("Telegram got %+v and %+v", notice, reply)
			}
			if post := rig.hook.await(t, 1, id)[0]; strings.Contains(post, "zanzibar") == allowed {
				t.Errorf("the webhook got %q", post)
			}
			if !allowed {
				_, conversation, _ := strings.Cut(reply.text, "https://signalbox.example/ui/#")
				alertsWant(t, rig.Get("/v1"+conversation).Want(http.StatusOK).Body, "zanzibar")
			}
			suite.Eventually(t, "two rows for Telegram", func() bool {
				return len(slices.DeleteFunc(rig.AwaitAttempts(2), func(row *tokensv1.Attempt) bool {
					return row.GetProvider() != "telegram" || "http://"+row.GetHost() != tg.URL || (len(row.GetAllowCloud()) > 0) != allowed
				})) == 2
			})
		})
	}
}

func TestTelegramGetsLongTextWholeThroughFaultsAndNeverShowsItsToken(t *testing.T) {
	t.Parallel()
	tg := startTelegram(t)
	tg.faults = []http.HandlerFunc{
		func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "<h1>no route to "+r.URL.Path, http.StatusBadGateway)
		},
		func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		func(w http.ResponseWriter, _ *http.Request) {
			telegramRefuse(w, http.StatusTooManyRequests, "Too Many Requests: retry after 1", `"retry_after": 1`)
		},
	}
	rig := newAlertsRig(t).start(suite.OneProcess, tg.settings(""), "", telegramEnv(), "SIGNALBOX_LOG_LEVEL=debug")
	text := "Tell @everyone that <b>a</b> && *b* &amp; _c_ fail.\n" + strings.Repeat("😀<", 3000) + "\nThe end."
	rig.answer(fake.Reply{Text: []string{text}, Usage: &fake.Usage{Input: 1, Output: 1}})
	id := rig.send(alertsFiring("Long", "warning"))
	rig.hook.await(t, 1, "/ui/#/alerts/"+id)
	tg.awaitText("/ui/#/alerts/" + id)
	var whole string
	for _, m := range tg.all() {
		if whole += m.text; len(m.pings) > 0 {
			t.Errorf("pinged %q", m.pings)
		}
	}
	if oneLine := strings.NewReplacer("\n", ""); strings.Count(oneLine.Replace(whole), oneLine.Replace(text)) != 1 {
		t.Errorf("Telegram got %d bytes: %.300q", len(whole), whole)
	}

	tg.locked(func() {
		tg.faults = append(tg.faults, func(w http.ResponseWriter, r *http.Request) {
			telegramRefuse(w, http.StatusForbidden, "Forbidden: bot was kicked, at "+r.URL.Path, "")
		})
	})
	rig.send(alertsBody("resolved", "Long", "warning", "", "checkout-0"))
	suite.Eventually(t, "the refusal to be logged", func() bool { return strings.Contains(rig.Logs(), "bot was kicked") })
	rig.CLI("handoffs", "force", "4").Want(0)
	receipt := rig.Post("/v1/generate", `{"prompt": "Restart the api"}`).Get("handoff_receipt").String()
	alertsWant(t, tg.awaitText("/ui/#/handoffs/"+receipt).text, "Restart the api")
	if shown := rig.Logs() + rig.Get("/v1/usage/attempts").Body + rig.Get("/metrics").Body; strings.Contains(shown, telegramSecret) {
		t.Error("the token is in the log, the ledger or the metrics")
	}
}

func TestTheBotChatsAsAKeyAndOutlivesAKill(t *testing.T) {
	t.Parallel()
	tg := startTelegram(t)
	rig := newAlertsRig(t).start(suite.OneProcess, tg.settings(""), "", telegramEnv(), adminEnv)
	alertsWant(t, tg.ask(telegramUser, telegramQuery, "").text, "SIGNALBOX_TELEGRAM_KEY")
	rig.Router.Env = append(rig.Router.Env, "SIGNALBOX_TELEGRAM_KEY="+rig.NewKey(`{"name": "telegram"}`))
	rig.Router.Restart()

	rig.answer(fake.Reply{Fault: fake.Hang})
	first, second := tg.say(telegramUser, telegramQuery, ""), tg.say(telegramUser, "/help", "")
	rig.local.AwaitCalls(1)
	rig.Router.Kill()
	tg.locked(func() { tg.confirmed = 0 }) // as if Telegram had heard no confirmation
	rig.answer(fake.Text("Three pods."))
	rig.Router.Start()
	last := tg.ask(telegramUser, "/start", "").replyTo
	var order []int64
	for _, m := range tg.all()[1:] {
		order = append(order, m.replyTo)
	}
	if !slices.Equal(order, []int64{first, second, last}) || tg.all()[1].text != "Three pods." {
		t.Errorf("the bot sent %+v", tg.all())
	}
	if rig.Usage("key=telegram").GetRequests() == 0 {
		t.Error("the chat was not charged to the bot's key")
	}
}

func TestAWrongOrMissingTokenIsNamedAndStopsNothingElse(t *testing.T) {
	t.Parallel()
	tg := startTelegram(t)
	for token, want := range map[string]string{"": "the bot is off; set TELEGRAM_BOT_TOKEN", "777:wrong-secret": "does not know the token in TELEGRAM_BOT_TOKEN"} {
		rig := newAlertsRig(t).start(suite.OneProcess, tg.settings(""), "", "TELEGRAM_BOT_TOKEN="+token)
		rig.hook.await(t, 1, rig.send(alertsFiring("Slow", "warning")))
		suite.Eventually(t, "the log to say "+want, func() bool { return strings.Contains(rig.Logs(), want) })
		if strings.Contains(rig.Logs(), "wrong-secret") {
			t.Error("the token is in the log")
		}
	}
}

func TestOneOfTwoRoutersTriagesEachAlertAndPollsTelegram(t *testing.T) {
	t.Parallel()
	tg, rig := startTelegram(t), newAlertsRig(t)
	cluster := suite.StartCluster(t, rig.policy(tg.settings(""), ""), telegramEnv(), "ANTHROPIC_API_KEY=test")
	rig.System = cluster.System
	alertsStorm(t, 200, cluster.Routers[0].Client, cluster.Routers[1].Client)
	alertsWantTen(t, rig, 200)
	tg.ask(telegramUser, "/help", "")

	poller := slices.IndexFunc(cluster.Routers, func(p *suite.Process) bool { return strings.Contains(p.Logs(), "polling Telegram") })
	if strings.Contains(cluster.Routers[1-poller].Logs(), "polling Telegram") || len(rig.calls()) != 10 {
		t.Errorf("both routers poll, or there were %d calls to models", len(rig.calls()))
	}
	cluster.Routers[poller].Stop()
	tg.ask(telegramUser, telegramQuery, "")
	suite.Eventually(t, "ten notices and two replies", func() bool { return len(tg.all()) >= 12 })
	tg.locked(func() {
		if tg.conflicts > 0 || len(tg.sent) != 12 {
			t.Errorf("%d conflicts, and %d messages", tg.conflicts, len(tg.sent))
		}
	})
}

func TestAReloadStartsTheBotAndTakesAChatAway(t *testing.T) {
	t.Parallel()
	tg := startTelegram(t)
	rig := newAlertsRig(t).start(suite.OneProcess, "", "", telegramEnv())
	rig.reload(tg.settings(""))
	tg.ask(telegramUser, "/help", "")
	rig.reload(fmt.Sprintf(", telegram: {base_url: %q, chats: [%d]}", tg.URL, telegramGroup))
	suite.Eventually(t, "the bot to start again", func() bool { return strings.Count(rig.Logs(), "polling Telegram") == 2 })
	tg.say(telegramUser, telegramQuery, "")
	if tg.ask(telegramGroup, "/help", ""); len(tg.all()) != 2 || len(rig.calls()) > 0 {
		t.Errorf("the bot sent %+v", tg.all())
	}
}
