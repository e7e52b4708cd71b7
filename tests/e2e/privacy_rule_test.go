package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

const (
	privacyHarmless = "Restart the cart service"
	privacyLogLine  = "2026-04-02T03:11:09Z ERROR pool exhausted"
	privacyImage    = `{"model":"auto","messages":[{"role":"user","content":[{"type":"text","text":"Restart the service in this picture"},{"type":"image_url","image_url":{"url":` +
		`"data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="}}]}]}`
)

func privacyToolRound(tool, arguments, result string) string {
	return chatWire.body(wireRequest{
		prompt: privacyHarmless, tools: []fake.Tool{{Name: tool, Schema: []byte(`{"type":"object"}`)}},
		rounds: []wireRound{{calls: []fake.ToolCall{{ID: "call_1", Name: tool, Arguments: arguments}}, result: result}},
	})
}

// privacyReasons are requests, with what allow_cloud has to hold to release each.
var privacyReasons = []struct{ what, body, releasedBy string }{
	{"a diagnosis", privacyChat("claude-sonnet-5-5", "Why does the cart keep crashing?"), "diagnose"},
	{"a diagnosis in Chinese", privacyChat("claude-sonnet-5-5", "為什麼購物車一直當掉？"), "diagnose"},
	{"an earlier diagnosis", privacyChat("auto", "Why does the cart keep crashing?", "Scale it to four", privacyHarmless), "diagnose"},
	{"a call that read logs", privacyToolRound("shell", `{"command":"kubectl logs cart-0"}`, "nothing"), "diagnose"},
	{"a call that described a pod", privacyToolRound("describe_pod", `{}`, "nothing"), "diagnose"},
	{"a log line", privacyToolRound("lookup", `{}`, privacyLogLine), "logs"},
	{"an image", privacyImage, "attachments"},
	{"a credential in a tool's result", privacyToolRound("lookup", `{}`, "token: "+privacyToken), "nothing"},
	{"a credential in a log line", privacyToolRound("lookup", `{}`, privacyLogLine+" "+privacyToken), "nothing"},
	{"personal data", privacyChat("auto", privacyHarmless+" for mei.chen81@gmail.com"), "nothing"},
	{"the team's pattern", privacyChat("auto", privacyHarmless+" of PRJ-123456"), "nothing"},
}

func TestEachReasonKeepsARequestLocalUntilItIsReleased(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		const sample = "2020-01-01T00:00:00Z ERROR a sample line"
		rig := startPrivacy(t, topology, "", `privacy: {patterns: ['PRJ-\d{6}'], exempt: ["`+sample+`"]}`, adminEnv)
		for i, allowed := range [][]string{{}, {"diagnose"}, {"logs"}, {"attachments"}, {"diagnose", "logs", "attachments"}} {
			c := rig.As(rig.NewKey(fmt.Sprintf(`{"name": "key%d", "allow_cloud": [%s]}`, i, joinEach(allowed, suite.Quote))))
			for _, reason := range privacyReasons {
				rig.wantAnswer(t, c, fmt.Sprint(reason.what, allowed), strings.Contains(fmt.Sprint(allowed), reason.releasedBy), chatWire.path, reason.body)
			}
			rig.wantAnswer(t, c, "harmless", true, chatWire.path, privacyChat("auto", privacyHarmless))
			rig.wantAnswer(t, c, "boilerplate", true, chatWire.path, chatWire.body(wireRequest{prompt: privacyHarmless, system: "Logs look like:\n" + sample}))
			rig.wantAnswer(t, c, "the header", false, chatWire.path, privacyChat("auto", privacyHarmless), "X-Signalbox-Local-Only: true")
			rig.wantAnswer(t, c, "the field", false, "/v1/generate", `{"prompt": "`+privacyHarmless+`", "local_only": true}`)
		}
		c := rig.As(rig.NewKey(`{"name": "local", "local_only": true}`))
		rig.wantAnswer(t, c, "a local-only key", false, chatWire.path, privacyChat("auto", privacyHarmless), "X-Signalbox-Local-Only: false")
	})
}

func TestTheRecordSaysWhereASecretWasButNotWhat(t *testing.T) {
	t.Parallel()
	rig := startPrivacy(t, suite.OneProcess, "", "")
	reply := rig.wantAnswer(t, rig.Client, "a token", false, "/v1/generate",
		`{"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Deploy with `+privacyToken+`"}]}`)
	rig.AwaitUsage(1)
	for _, record := range []string{reply.Get("decision").Raw, rig.Get("/v1/usage/attempts").Body} {
		record = strings.ReplaceAll(record, " ", "")
		if !strings.Contains(record, `"rule":"github-token","message_index":1,"offset":12`) || strings.Contains(record, privacyToken[4:16]) {
			t.Errorf("the record is %s", record)
		}
	}
}

func TestALocalOnlyRequestThatNamesACloud(t *testing.T) {
	t.Parallel()
	rig := startPrivacy(t, suite.OneProcess, "", "")
	secret := privacyHarmless + " with " + privacyToken
	for _, wire := range clientWires {
		rig.wantAnswer(t, rig.Client, "a model's id", false, wire.path, wire.body(wireRequest{model: "claude-sonnet-5-5", prompt: secret}))
		refusal := rig.Post(wire.path, wire.body(wireRequest{model: "claude", prompt: secret})).Want(http.StatusForbidden).Body
		if !strings.Contains(refusal, "credential") || !strings.Contains(refusal, "auto") || strings.Contains(refusal, privacyToken) {
			t.Errorf("%s: the refusal is %s", wire.name, refusal)
		}
	}
	rig.wantAnswer(t, rig.Client, "a provider declared local", false, chatWire.path, privacyChat("vllm", secret))
	rig.wantAnswer(t, rig.Client, "counting", false, "/v1/messages/count_tokens", privacyChat("claude-sonnet-5-5", secret))
	rig.Post(chatWire.path, privacyChat("hosted", secret)).Want(http.StatusForbidden)
	rig.wantAnswer(t, rig.Client, "harmless embedding", true, "/v1/embeddings", `{"model": "text-embedding-3-small", "input": "restart the cart"}`)
	for _, input := range []string{`["fine", "` + privacyToken + `"]`, `[[15339, 1917]]`} {
		rig.Post("/v1/embeddings", `{"model": "text-embedding-3-small", "input": `+input+`}`).Want(http.StatusForbidden)
	}
	if where := rig.cloudWith(privacyToken); where != "" {
		t.Errorf("%s received the token", where)
	}
}

func TestRepeatedKeysCannotHideASecret(t *testing.T) {
	t.Parallel()
	rig := startPrivacy(t, suite.OneProcess, "", "")
	for _, path := range []string{chatWire.path, messagesWire.path, "/api/chat", "/v1/generate"} {
		for _, twin := range []string{`content`, `c\u006fntent`} {
			rig.Post(path, `{"model":"claude","messages":[{"role":"user","content":"`+privacyToken+`","`+twin+`":"hello"}]}`).Want(http.StatusBadRequest)
		}
	}
	if where := rig.cloudWith(privacyToken); where != "" {
		t.Errorf("%s received the token", where)
	}
}

func TestALocalOnlyRequestDegradesWhenLocalModelsFail(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*fake.Provider){
		"down":  (*fake.Provider).Stop,
		"slow":  func(p *fake.Provider) { p.Always(fake.Reply{Fault: fake.Hang}) },
		"empty": func(p *fake.Provider) { p.Always(fake.Reply{Fault: fake.Empty}) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := startPrivacy(t, suite.OneProcess, "timeouts: {first_token: 0.2, reply: 0.2}", "")
			fail(rig.ollama)
			for _, wire := range clientWires { // enough calls to open the breakers too
				for _, stream := range []bool{false, true} {
					reply := rig.Post(wire.path, wire.body(wireRequest{prompt: "Deploy with " + privacyToken, stream: stream}), privacyRisky)
					if reply.Status != http.StatusServiceUnavailable || !strings.Contains(reply.Body, "local") {
						t.Errorf("%s: status %d: %s", wire.name, reply.Status, reply.Body)
					}
				}
			}
			if reply := rig.Post("/v1/generate", `{"prompt": "Deploy with `+privacyToken+`"}`, privacyRisky); reply.Get("level").String() != "LEVEL_CANNED" {
				t.Errorf("the native reply is %s", reply.Body)
			}
			if n := rig.cloudCalls(); n > 0 {
				t.Errorf("clouds got %d calls", n)
			}
		})
	}
}

func TestWithoutTheIntentServiceEverythingStaysLocal(t *testing.T) {
	t.Parallel()
	rig := startPrivacy(t, suite.Apart, "", "privacy: {allow_cloud: [diagnose, logs, attachments]}")
	rig.wantAnswer(t, rig.Client, "before", true, chatWire.path, privacyChat("auto", privacyHarmless))
	rig.Intent.Kill()
	rig.wantAnswer(t, rig.Client, "while it is down", false, chatWire.path, privacyChat("auto", privacyHarmless))
	rig.Intent.Start()
	suite.Eventually(t, "requests may go to a cloud again", func() bool {
		return !rig.Post("/v1/route", `{"text": "`+privacyHarmless+`"}`).Get("local_only").Bool()
	})
}

func TestOllamaModelsThatForwardGetNothingLocalOnly(t *testing.T) {
	t.Parallel()
	rig := startPrivacy(t, suite.OneProcess, "", "")
	secret := "Deploy with " + privacyToken
	rig.wantAnswer(t, rig.Client, "before", false, chatWire.path, privacyChat("auto", secret))

	// The router has just seen these names as local models.
	rig.forward("qwen2.5:7b-instruct", "nomic-embed-text")
	if reply := rig.wantAnswer(t, rig.Client, "one forwards", false, chatWire.path, privacyChat("auto", secret)); reply.Header.Get("X-Signalbox-Model") != "llama3.2:3b" {
		t.Errorf("%s answered", reply.Header.Get("X-Signalbox-Model"))
	}
	rig.Post(chatWire.path, privacyChat("qwen2.5:7b-instruct", secret))
	if reply := rig.Post("/v1/embeddings", `{"model": "auto", "input": "`+secret+`"}`); reply.Status == http.StatusOK {
		t.Error("a model that forwards embedded a secret")
	}
	rig.Post(chatWire.path, privacyChat("qwen2.5:7b-instruct", privacyHarmless)).Want(http.StatusOK)
	if rig.cloudWith(privacyToken) != "" || rig.cloudWith(privacyHarmless) == "" {
		t.Errorf("the secret reached %q, and the harmless request %q", rig.cloudWith(privacyToken), rig.cloudWith(privacyHarmless))
	}
}

func TestAnIntentModelThatForwardsIsNeverAsked(t *testing.T) {
	t.Parallel()
	for _, remote := range []string{"", "https://ollama.example"} {
		ollama := fake.New(t, fake.Ollama, fake.Options{Models: []fake.Model{{Name: "qwen2.5:7b-instruct"}, {Name: "qwen2.5:1.5b", RemoteHost: remote}}})
		sys := suite.Start(t, suite.OneProcess, fmt.Sprintf(`providers: {ollama: {base_url: %q, models: {default: "qwen2.5:7b-instruct", intent: "qwen2.5:1.5b"}}}`, ollama.URL))
		ask := func() bool {
			for _, unclear := range []string{"zanzibar thing again", "zanzibar restart or scale or config", "zanzibar pods maybe", "do the zanzibar one"} {
				sys.Post("/v1/classify", `{"text": "`+unclear+`"}`).Want(http.StatusOK)
			}
			return ollama.Received("zanzibar")
		}
		if remote == "" {
			suite.Eventually(t, "a local intent model is asked", ask)
			continue
		}
		for range 20 {
			if ask() {
				t.Fatal("the model that forwards was asked")
			}
		}
	}
}

func TestLocalCallsFollowNoRedirect(t *testing.T) {
	t.Parallel()
	rig := startPrivacy(t, suite.OneProcess, "", "")
	for _, p := range []*fake.Provider{rig.ollama, rig.vllm} {
		p.Always(fake.Reply{Raw: &fake.Raw{Status: http.StatusTemporaryRedirect, Header: map[string]string{"Location": rig.hosted.URL + "/api/chat"}}})
	}
	for _, model := range []string{"auto", "vllm"} {
		if reply := rig.Post(chatWire.path, privacyChat(model, "Deploy with "+privacyToken)); reply.Status == http.StatusOK {
			t.Errorf("%s: a redirect passed for an answer: %s", model, reply.Body)
		}
	}
	if !rig.ollama.Received(privacyToken) || !rig.vllm.Received(privacyToken) || rig.cloudWith(privacyToken) != "" {
		t.Errorf("the token reached %q", rig.cloudWith(privacyToken))
	}
}

func TestAConversationThatWasLocalOnlyStaysSo(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		rig := startPrivacy(t, topology, "", "privacy: {allow_cloud: [diagnose, logs, attachments]}")
		say := func(conversation string, fromCloud bool, headers ...string) {
			rig.wantAnswer(t, rig.Client, conversation, fromCloud, "/v1/chat", fmt.Sprintf(`{"conversation_id": %q, "message": %q}`, conversation, privacyHarmless), headers...)
		}
		say("marked", true)
		say("marked", false, "X-Signalbox-Local-Only: true")
		rig.Restart()
		say("marked", false)
		say("another", true)
	})
}
