package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// ollamaLongPrompt has 8,000 tokens, twice what Ollama reads unless told otherwise.
var ollamaLongPrompt = strings.Repeat("List the pods in the shop. ", 1185)

func TestOllamaSeesAllOfALongPrompt(t *testing.T) {
	t.Parallel()
	startKinds(t, kindsOptions{window: 16_384}).eachPair(t, func(t *testing.T, p kindsPair) {
		for _, prompt := range []string{wirePrompt, ollamaLongPrompt} {
			p.send(wireRequest{prompt: prompt}).complete(t)
			if call := latestCall(p.provider); call.Truncated || call.NumCtx != 16_384 || call.URI != "/api/chat" {
				t.Errorf("%s got num_ctx %d, and cut the prompt: %t", call.URI, call.NumCtx, call.Truncated)
			}
		}
	}, fake.Ollama)
}

func TestACallerCannotMakeOllamaCutThePrompt(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{window: 16_384})
	reply := rig.Post("/api/chat", `{"model":"ollama","truncate":true,"options":{"num_ctx":2048},"messages":[{"role":"user","content":"`+ollamaLongPrompt+`"}]}`)
	dropped := reply.Want(http.StatusOK).Header.Get("X-Signalbox-Dropped")
	if latestCall(rig.fakes[fake.Ollama]).Truncated || !strings.Contains(dropped, "truncate") || !strings.Contains(dropped, "options.num_ctx") {
		t.Errorf("the prompt was cut, or the reply names only %q as dropped", dropped)
	}
}

func TestAPromptPastOllamasWindowMovesOnOrFails(t *testing.T) {
	t.Parallel()
	ollama, gemini := fake.New(t, fake.Ollama, fake.Options{Window: 4096}), fake.New(t, fake.Gemini, fake.Options{})
	sys := suite.Start(t, suite.OneProcess, `providers: {ollama: {base_url: "`+ollama.URL+`", models: {default: "qwen2.5:7b-instruct", fast: "llama3.2:3b"}}, `+
		`gemini: {base_url: "`+gemini.URL+`", model: gemini-3.8-flash}}`, "GEMINI_API_KEY=provider-key")
	body := chatWire.body(wireRequest{prompt: ollamaLongPrompt})
	local := sys.Post(chatWire.path, body, "X-Signalbox-Local-Only: true").Want(http.StatusBadRequest)
	if local.Get("error.code").String() != "context_length_exceeded" || len(gemini.Calls()) > 0 {
		t.Errorf("got %s, and Gemini got %d calls", local.Body, len(gemini.Calls()))
	}
	if sys.Post(chatWire.path, body).Want(http.StatusOK); latestCall(gemini).LastUserText() != ollamaLongPrompt {
		t.Error("Gemini did not get the whole prompt")
	}
	for _, call := range ollama.Calls() {
		if call.Truncated {
			t.Error("Ollama cut the prompt")
		}
	}
}

func TestAModelThatCannotThinkStillAnswers(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{})
	for field, reply := range map[string]*suite.Reply{
		"think":            rig.Post("/api/chat", `{"model":"ollama","think":true,"messages":[{"role":"user","content":"hi"}]}`),
		"reasoning_effort": rig.Post(chatWire.path, chatWire.body(wireRequest{model: "ollama", sampling: `"reasoning_effort":"high",`})),
	} {
		if dropped := reply.Want(http.StatusOK).Header.Get("X-Signalbox-Dropped"); dropped != field {
			t.Errorf("%q was dropped, want %q", dropped, field)
		}
	}
}
