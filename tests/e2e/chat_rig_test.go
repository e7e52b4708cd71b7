package e2e_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// A chatRig has one Ollama and two clouds. Its client is an admin's.
type chatRig struct {
	*suite.System
	ollama, gemini, claude *fake.Provider
}

// chatOptions are YAML members: of the chat section, of Ollama, and of Ollama's models.
type chatOptions struct{ chat, ollama, models string }

const (
	// chatRisky sends a message to Claude, then Gemini, then Ollama.
	chatRisky    = `X-Signalbox-Context: {"cross_cluster": true, "database_operation": true, "stateful_resource": true, "requires_multisig": true}`
	chatStayHere = "X-Signalbox-Local-Only: true"
)

func startChat(t *testing.T, topology suite.Topology, opts chatOptions) chatRig {
	rig := chatRig{
		ollama: fake.New(t, fake.Ollama, fake.Options{Models: fake.Named("qwen2.5:7b-instruct", "nomic-embed-text")}),
		gemini: fake.New(t, fake.Gemini, fake.Options{}),
		claude: fake.New(t, fake.Anthropic, fake.Options{}),
	}
	const steady = "circuit_breaker: {failure_threshold: 1000}"
	rig.System = suite.Start(t, topology, fmt.Sprintf(`
providers:
  ollama: {base_url: %q, models: {default: "qwen2.5:7b-instruct", %s}, %[6]s, %[3]s}
  gemini: {base_url: %[4]q, model: gemini-3.8-flash, %[6]s}
  claude: {base_url: %[5]q, model: claude-sonnet-5-5, %[6]s}
chat: {%[7]s}
`, rig.ollama.URL, opts.models, opts.ollama, rig.gemini.URL, rig.claude.URL, steady, cmp.Or(opts.chat, "background_learning: false")),
		adminEnv, "GEMINI_API_KEY=provider-key", "ANTHROPIC_API_KEY=provider-key")
	t.Cleanup(func() {
		for _, p := range []*fake.Provider{rig.ollama, rig.gemini, rig.claude} {
			for _, call := range p.Rejections() {
				if call.Status != http.StatusNotFound { // how Ollama refuses to forward a call for "NAME:local"
					t.Errorf("%s rejected a request: %s", p.Kind, call.Rejected)
				}
			}
		}
	})
	return rig
}

func chatBody(conversation, message string) map[string]string {
	return map[string]string{"conversation_id": conversation, "message": message}
}

func chatSay(c *suite.Client, conversation, message string, headers ...string) *suite.Reply {
	return c.Post("/v1/chat", chatBody(conversation, message), headers...).Want(http.StatusOK)
}

// chatSent returns the texts of the messages in a provider's latest call to chat.
func chatSent(p *fake.Provider) (texts []string) {
	calls := slices.DeleteFunc(p.Calls(), func(c fake.Call) bool { return c.Op != fake.Chat })
	if len(calls) > 0 {
		for _, m := range calls[len(calls)-1].Messages {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

// chatEcho answers "re: " and the last line that it was sent.
func chatEcho(req fake.Request) fake.Reply {
	if req.Op != fake.Chat {
		return fake.Reply{}
	}
	last := req.Messages[len(req.Messages)-1].Text
	return fake.Text("re: ", last[strings.LastIndexByte(last, '\n')+1:])
}

func (r chatRig) wantNoCloudHas(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if r.claude.Received(text) || r.gemini.Received(text) {
			t.Errorf("a cloud received %q", text)
		}
		if slices.ContainsFunc(r.ollama.Calls(), func(c fake.Call) bool { return c.Forwarded && strings.Contains(string(c.Body), text) }) {
			t.Errorf("Ollama forwarded %q", text)
		}
	}
}
