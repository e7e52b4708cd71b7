package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/realollama"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// The generated models count a token a byte, so the counts show what they were given.
func TestTheCodecAgainstARealOllama(t *testing.T) {
	t.Parallel()
	const window = 2048
	ollama := realollama.New(t, realollama.Model{Name: "tiny:1b"}, realollama.Model{Name: "embed:1b", Embedding: true},
		realollama.Model{Name: "caller:1b", Reply: `<tool_call>{"name": "get_pods", "arguments": {"zone": "a"}}</tool_call>`})
	sys := suite.Start(t, suite.OneProcess,
		`providers: {ollama: {base_url: "`+ollama.URL+`", context_window: 2048, models: {default: "caller:1b", fast: "tiny:1b", embedding: "embed:1b"}}}`)
	chat := func(t *testing.T, prompt, more string) *suite.Reply {
		return sys.In(t).Post("/api/chat", `{"model":"tiny:1b","stream":false,`+more+`"messages":[{"role":"user","content":"`+prompt+`"}]}`)
	}

	t.Run("the model reads what a reference points to", func(t *testing.T) {
		const words = 100
		tool := `"tools":[{"type":"function","function":{"name":"get_pods","parameters":{"type":["object","null"],"properties":{"any":true,"zone":{"$ref":"#/definitions/Zone"}},` +
			`"definitions":{"Zone":{"type":"string","pattern":"` + strings.Repeat("zone|", words) + `"}}}}}],`
		if got := chat(t, "hi", tool).Want(http.StatusOK).Get("prompt_eval_count").Int(); got < 5*words {
			t.Errorf("the prompt has only %d tokens", got)
		}
	})
	t.Run("an answer stops at the end of the window", func(t *testing.T) {
		room := window - int(chat(t, "x", "").Want(http.StatusOK).Get("prompt_eval_count").Int())
		if got := chat(t, strings.Repeat("x", room-2), "").Want(http.StatusOK); got.Get("done_reason").String() != "length" {
			t.Errorf("the prompt was shifted out to make room: %s", got.Body)
		}
	})
	t.Run("nothing is cut at the caller's wish", func(t *testing.T) {
		long := strings.Repeat("list the pods ", 200)
		chat(t, long, `"truncate":true,`).Want(http.StatusBadRequest)
		sys.In(t).Post("/api/embed", `{"model":"auto","truncate":true,"input":"`+long+`"}`).Want(http.StatusBadRequest)
	})
	t.Run("a local-only reply has the model's own name", func(t *testing.T) {
		got := sys.In(t).Post("/api/chat", `{"model":"tiny:1b","messages":[{"role":"user","content":"hi"}]}`, "X-Signalbox-Local-Only: true").Want(http.StatusOK)
		if got.Join("message.content") != realollama.DefaultReply || strings.Contains(got.Body, ":local") {
			t.Errorf("got %s", got.Body)
		}
	})
	for _, wire := range clientWires {
		t.Run("a tool loop through "+wire.name, func(t *testing.T) {
			req := wireRequest{model: "caller:1b", stream: true, maxTokens: 50, tools: []fake.Tool{{Name: "get_pods", Schema: []byte(`{"type":"object"}`)}}}
			calls := wire.send(sys.In(t), req).complete(t).calls
			if len(calls) != 1 || calls[0].Name != "get_pods" || calls[0].Arguments != `{"zone":"a"}` {
				t.Fatalf("the calls are %+v", calls)
			}
			req.model, req.rounds = "tiny:1b", []wireRound{{calls, "all ready"}}
			wire.send(sys.In(t), req).says(t, realollama.DefaultReply)
		})
	}
}
