package realollama_test

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/ollama/ollama/api"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/realollama"
)

func TestRealOllama(t *testing.T) {
	const repeats = "to be or not to be or not"
	server := realollama.New(t,
		realollama.Model{Name: "chat:1b"},
		realollama.Model{Name: "plain", NoTools: true, Reply: repeats},
		realollama.Model{Name: "caller", Reply: `<tool_call>{"name": "pods", "arguments": {"ns": "prod"}}</tool_call>`},
		realollama.Model{Name: "embed", Embedding: true},
	)
	base, _ := url.Parse(server.URL)
	client := api.NewClient(base, http.DefaultClient)
	var want realollama.Usage
	chat := func(t *testing.T, req api.ChatRequest) (reply api.Message) {
		t.Helper()
		req.Messages = []api.Message{{Role: "user", Content: "請問 is it up?"}}
		err := client.Chat(t.Context(), &req, func(r api.ChatResponse) error {
			reply.Content += r.Message.Content
			reply.ToolCalls = append(reply.ToolCalls, r.Message.ToolCalls...)
			want.Input, want.Output = want.Input+r.PromptEvalCount, want.Output+r.EvalCount
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		want.Requests++
		return reply
	}
	tools := api.Tools{{Type: "function", Function: api.ToolFunction{Name: "pods"}}}

	t.Run("gives the fixed reply", func(t *testing.T) {
		for _, req := range []api.ChatRequest{{Stream: new(true)}, {Stream: new(false)}, {Tools: tools}} {
			req.Model, req.Options = "chat:1b", map[string]any{"num_ctx": 32768}
			if got := chat(t, req).Content; got != realollama.DefaultReply {
				t.Errorf("reply = %q", got)
			}
		}
		running, err := client.ListRunning(t.Context())
		if err != nil || running.Models[0].ContextLength != 32768 {
			t.Errorf("running = %+v, %v; want a window of 32768", running, err)
		}
		if got := chat(t, api.ChatRequest{Model: "plain"}).Content; got != repeats {
			t.Errorf("reply = %q, want %q", got, repeats)
		}
	})
	t.Run("calls a tool", func(t *testing.T) {
		calls := chat(t, api.ChatRequest{Model: "caller", Tools: tools}).ToolCalls
		if len(calls) != 1 || calls[0].Function.Arguments.String() != `{"ns":"prod"}` {
			t.Errorf("calls = %+v", calls)
		}
	})
	t.Run("embeds", func(t *testing.T) {
		r, err := client.Embed(t.Context(), &api.EmbedRequest{Model: "embed", Input: []string{"disk", "memory"}})
		if err != nil || len(r.Embeddings) != 2 || r.Embeddings[0][0] == r.Embeddings[1][0] {
			t.Fatalf("Embed = %+v, %v; want two different vectors", r, err)
		}
		want.Requests, want.Input = want.Requests+1, want.Input+r.PromptEvalCount
	})
	t.Run("records what Ollama reported", func(t *testing.T) {
		if got := server.Usage(); got != want {
			t.Errorf("Usage() = %+v, want %+v", got, want)
		}
	})
	t.Run("agrees with the fake", func(t *testing.T) { compareWithFake(t, server.URL) })
}

func compareWithFake(t *testing.T, realURL string) {
	p := fake.New(t, fake.Ollama, fake.Options{NoCloud: true, Models: []fake.Model{
		{Name: "chat:1b"}, {Name: "plain", Can: fake.CanChat}, {Name: "embed"},
	}})
	const hi = `"messages":[{"role":"user","content":"hi"}]`
	long := `"` + strings.Repeat("pod crashed ", 300) + `"`
	tooLong := `"model":"plain","options":{"num_ctx":256},"messages":[{"role":"user","content":` + long + `}]`
	for _, tt := range []struct{ path, members, want string }{
		{"chat", `"model":"CHAT:1b",` + hi, `"done_reason":"stop"`},
		{"chat", `"model":"chat:1b:local","novel":1,` + hi, `"model":"chat:1b:local"`},
		{"chat", `"model":"plain:latest","options":{"num_predict":2},` + hi, `"done_reason":"length"`},
		{"chat", `"model":"plain"`, `"done_reason":"load"`},
		{"chat", hi, "model is required"},
		{"chat", `"model":"chat",` + hi, "model 'chat' not found"},
		{"chat", `"model":"glm-5:cloud",` + hi, "cloud is disabled"},
		{"chat", `"model":"gpt-oss:120b-CLOUD",` + hi, "cloud is disabled"},
		{"chat", `"model":"glm-5:cloud:local",` + hi, "not both"},
		{"chat", `"model":"embed",` + hi, "does not support chat"},
		{"chat", `"model":"plain","think":true,` + hi, "does not support thinking"},
		{"chat", `"model":"plain","think":"hard",` + hi, "invalid think value"},
		{"chat", `"model":"plain","think":false,` + hi, `"done":true`},
		{"chat", `"model":"plain","keep_alive":"soon",` + hi, "invalid duration"},
		{"chat", `"model":"plain","format":"yaml",` + hi, "invalid format"},
		{"chat", `"model":"plain","options":{"stop":"x"},` + hi, "option"},
		{"chat", `"model":"plain","tools":[{"function":{"name":"f"}}],` + hi, "plain:latest does not support tools"},
		{"chat", `"model":"plain","messages":[{"role":"user","content":[]}]`, "cannot unmarshal array"},
		{"chat", `"model":"plain","messages":[{"role":"user","images":["data:image/png;base64,AAAA"]}]`, "illegal base64"},
		{"chat", `"model":"plain","messages":[{"role":"assistant","tool_calls":[{"function":{"arguments":"{}"}}]}]`, "closing '}'"},
		{"chat", `"model":"chat:1b","tools":[{"function":{"name":"f","parameters":{"type":["object","null"]}}}],` + hi, "cannot unmarshal array"},
		{"chat", `"model":"chat:1b","tools":[{"function":{"name":"f","parameters":{"properties":{"a":true}}}}],` + hi, "cannot unmarshal bool"},
		{"chat", tooLong, `"prompt_eval_count":256`},
		{"chat", tooLong + `,"truncate":false`, "the input length exceeds the context length"},
		{"embed", `"model":"embed","options":{"num_ctx":256},"input":` + long, `"prompt_eval_count":25`},
		{"embed", `"model":"embed","options":{"num_ctx":256},"truncate":false,"input":` + long, "exceeds the context length"},
		{"embed", `"model":"embed","input":[1]`, "invalid input type"},
		{"embed", `"model":"gone","input":"hi"`, "not found"},
		{"show", `"model":"chat:1b"`, `"capabilities":["completion","tools"]`},
		{"show", `"model":"embed"`, `"llama.context_length":131072`},
		{"show", `"model":"gone"`, "model 'gone' not found"},
		{"show", `"model":"glm-5:cloud"`, "cloud is disabled"},
	} {
		var statuses []int
		for _, base := range []string{realURL, p.URL} {
			resp, err := http.Post(base+"/api/"+tt.path, "application/json", strings.NewReader("{"+tt.members+"}"))
			if err != nil {
				t.Fatal(err)
			}
			body, _ := io.ReadAll(resp.Body)
			resp.Body.Close()
			if statuses = append(statuses, resp.StatusCode); !strings.Contains(string(body), tt.want) {
				t.Errorf("%s {%.90s}: real=%t gave %.300s, want %q", tt.path, tt.members, base == realURL, body, tt.want)
			}
		}
		if statuses[0] != statuses[1] {
			t.Errorf("%s {%.90s}: Ollama gave %d, the fake %d", tt.path, tt.members, statuses[0], statuses[1])
		}
	}
}
