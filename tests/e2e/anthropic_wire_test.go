package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func TestMessagesTakesEitherVersionAndEitherKeyHeader(t *testing.T) {
	t.Parallel()
	key := strings.Repeat("admin-", 8)
	rig := startKinds(t, kindsOptions{env: []string{"SIGNALBOX_ADMIN_KEY=" + key}})
	for kind, provider := range rig.fakes {
		body := messagesWire.body(wireRequest{model: string(kind)})
		for _, version := range []string{"2023-06-01", "2026-10-21"} {
			for _, credential := range []string{"x-api-key: " + key, "Authorization: Bearer " + key} {
				rig.As("").Post("/v1/messages?beta=true", body, credential, "anthropic-version: "+version).Want(http.StatusOK)
				if got := latestCall(provider).Header.Get("Anthropic-Version"); (got == version) != (kind == fake.Anthropic) {
					t.Errorf("%s got the version %q for %s", kind, got, version)
				}
			}
		}
		if provider.Received(key) {
			t.Errorf("%s got the caller's key", kind)
		}
	}
	reply := rig.As("").Post("/v1/messages", messagesWire.body(wireRequest{}), "x-api-key: wrong").Want(http.StatusUnauthorized)
	if reply.Get("error.type").String() != "authentication_error" {
		t.Errorf("a wrong key gave %s", reply.Body)
	}
}

func TestSystemEntriesInsideMessagesReachEveryModel(t *testing.T) {
	t.Parallel()
	for _, claude := range []string{"claude-sonnet-5-5", "claude-haiku-4-5"} {
		rig := startKinds(t, kindsOptions{claude: claude})
		for kind, provider := range rig.fakes {
			rig.Post("/v1/messages", `{"model":"`+string(kind)+`","max_tokens":99,"system":[{"type":"text","text":"Be brief."}],"messages":[
				{"role":"user","content":"List the pods."},{"role":"system","content":"Answer in French."}]}`).Want(http.StatusOK)
			if !provider.Received("Be brief.") || !provider.Received("Answer in French.") {
				t.Errorf("%s got %s", kind, latestCall(provider).Body)
			}
		}
	}
}

func TestCountTokens(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{route: []fake.Kind{fake.Anthropic, fake.Ollama}})
	count := func(model, text string) int {
		body := `{"model":"` + model + `","messages":[{"role":"user","content":` + suite.Quote(text) + `}]}`
		return int(rig.Post("/v1/messages/count_tokens?beta=true", body).Want(http.StatusOK).Get("input_tokens").Int())
	}
	if n := count("auto", "Why is the api pod crashing?\n"+podLog); n < 15_000 || len(rig.fakes[fake.Anthropic].Calls()) > 0 {
		t.Errorf("a local-only request counts %d, after %d calls to Claude", n, len(rig.fakes[fake.Anthropic].Calls()))
	}
	for kind, provider := range rig.fakes {
		n := count(string(kind), plainProse(4000))
		if exact := kind == fake.Anthropic || kind == fake.Gemini; exact && n != latestCall(provider).Tokens || n < 600 || n > 1500 {
			t.Errorf("%s counts %d", kind, n)
		}
		for _, call := range provider.Calls() {
			if call.Op != fake.Count {
				t.Errorf("%s was asked for an answer", kind)
			}
		}
	}
}

func TestAnthropicsOwnToolsGoOnlyToClaude(t *testing.T) {
	t.Parallel()
	const search = `"tools":[{"type":"web_search_20250305","name":"web_search"}],`
	rig := startKinds(t, kindsOptions{route: []fake.Kind{fake.Gemini, fake.Anthropic}})
	messagesWire.send(rig.Client, wireRequest{sampling: search}).says(t, fake.DefaultText)
	answer := messagesWire.send(rig.Client, wireRequest{model: "gemini", sampling: search})
	if answer.Status != http.StatusBadRequest || !strings.Contains(answer.failure, "web_search") {
		t.Errorf("status %d: %s", answer.Status, answer.Body)
	}
	if !rig.fakes[fake.Anthropic].Received("web_search") || len(rig.fakes[fake.Gemini].Calls()) > 0 {
		t.Error("the request did not go to Claude alone")
	}
}
