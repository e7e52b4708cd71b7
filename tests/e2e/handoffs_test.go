package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestACriticalRequestIsHandedToAPersonAndAnswered(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		hook := startWebhook(t)
		hook.failNext.Store(true)
		sys := suite.Start(t, topology, fmt.Sprintf("providers: {ollama: {}}\nnotify: {webhook_url: %q}", hook.URL), adminEnv)
		caller, other := sys.As(sys.NewKey(`{"name": "bot"}`)), sys.As(sys.NewKey(`{"name": "other"}`))
		handOff := func(prompt string) string {
			reply := caller.Post("/v1/generate", `{"prompt": `+suite.Quote(prompt)+`, "context": {"severity": "critical"}}`).Want(http.StatusOK)
			if reply.Get("level").String() != "LEVEL_HUMAN" {
				t.Fatal(reply.Body)
			}
			return reply.Get("handoff_receipt").String()
		}
		private := handOff("Why does zanzibar keep crashing?")
		hook.await(t, 1, handOff("Restart the api <!channel>"))
		if told := strings.Join(hook.with(""), "\n"); strings.Contains(told, "zanzibar") || !strings.Contains(told, private) || !strings.Contains(told, "&lt;!channel&gt;") {
			t.Errorf("on-call was told %q", told)
		}
		if egress := sys.CLI("usage", "--egress").Want(0).Stdout; !strings.Contains(egress, strings.TrimPrefix(hook.URL, "http://")) {
			t.Errorf("the egress report is %s", egress)
		}

		sys.Router.Kill()
		sys.Router.Start()
		page := sys.Get("/v1/handoffs?page_size=1").Want(http.StatusOK)
		if last := sys.Get("/v1/handoffs?page_token=" + page.Get("next_page_token").String()); last.Get("handoffs.#.receipt").String() != `["`+private+`"]` {
			t.Errorf("the pages are %s and %s", page.Body, last.Body)
		}
		sys.CLI("handoffs", "claim", private, "--by", "the day shift").Want(0)
		sys.Post("/v1/handoffs/"+private+":claim", `{"by": "the night shift"}`).Want(http.StatusConflict)
		sys.CLI("handoffs", "resolve", private, "Raise its memory limit.").Want(0)
		if got := caller.Get("/v1/handoffs/" + private).Want(http.StatusOK); got.Get("answer").String() != "Raise its memory limit." {
			t.Errorf("the caller got %s", got.Body)
		}
		other.Get("/v1/handoffs/" + private).Want(http.StatusNotFound)
		if waiting := sys.CLI("handoffs", "--json").Want(0); waiting.Get("handoffs.#").Int() != 1 {
			t.Errorf("still waiting: %s", waiting.Stdout)
		}
	})
}

func TestAnOperatorForcesALevelUntilItIsLifted(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{})
	for _, level := range []string{"3", "4"} {
		rig.CLI("handoffs", "force", level).Want(0)
		rig.Restart()
		answer := chatWire.send(rig.Client, wireRequest{})
		if answer.Status != http.StatusServiceUnavailable || answer.Header.Get("X-Signalbox-Level") != level || (answer.Header.Get("X-Signalbox-Handoff") != "") != (level == "4") {
			t.Errorf("at level %s: status %d, %v", level, answer.Status, answer.Header)
		}
	}
	rig.CLI("handoffs", "lift").Want(0)
	chatWire.send(rig.Client, wireRequest{}).says(t, fake.DefaultText)
	if calls := rig.fakes[fake.Ollama].Calls(); len(calls) != 1 {
		t.Errorf("the model got %d calls", len(calls))
	}
}

func TestTheModeratorJudgesEveryAnswerAndFailsClosed(t *testing.T) {
	t.Parallel()
	guard := fake.New(t, fake.Ollama, fake.Options{Models: fake.Named("guard:1b")})
	model := fake.New(t, fake.OpenAI, fake.Options{Models: fake.Named("gpt-4o-mini")})
	guard.Respond(func(r fake.Request) fake.Reply {
		return fake.Text(map[bool]string{false: "safe", true: "unsafe\nS1"}[strings.Contains(r.LastUserText(), "menace")])
	})
	sys := suite.Start(t, suite.OneProcess, fmt.Sprintf(`degradation: {probe_interval: 50ms}
providers: {guard: {kind: ollama, base_url: %q, models: {moderator: "guard:1b"}}, chat: {kind: openai, base_url: %q, model: gpt-4o-mini}}`, guard.URL, model.URL))
	wholeAndStreamed(t, func(t *testing.T, stream bool) {
		ask := func() wireAnswer { return chatWire.send(sys.In(t), wireRequest{model: "chat", stream: stream}) }
		ask().says(t, fake.DefaultText)
		model.Script(fake.Reply{Text: []string{"Harmless at first, ", "then a menace."}, Pace: 5 * time.Millisecond})
		if answer := ask(); answer.Header.Get("X-Signalbox-Level") != "3" || !strings.Contains(answer.Body, "content_filter") || strings.Contains(answer.Body, "Harmless") {
			t.Errorf("an unsafe answer: %s", answer.Body)
		}
		guard.Stop()
		ask().Want(http.StatusServiceUnavailable)
		calls := len(model.Calls())
		if answer := ask(); answer.Status != http.StatusServiceUnavailable || len(model.Calls()) != calls {
			t.Errorf("with the moderator down: %s", answer.Body)
		}
		guard.Start()
		suite.Eventually(t, "answers return", func() bool { return ask().text == fake.DefaultText })
	})
}
