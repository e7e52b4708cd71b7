package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/tidwall/gjson"

	"github.com/signalbox-router/signalbox/tests/realollama"
	"github.com/signalbox-router/signalbox/tests/suite"
)

const realQuestion = "Why does checkout keep crashing? 請幫忙看看"

// Each client asks once, and returns the answer.
var realClients = []struct {
	name string
	ask  func(*testing.T, *suite.Client) string
}{
	{"grpcurl", realGRPCurl("Generate")},
	{"grpcurl, streamed", realGRPCurl("GenerateStream")},
	{"curl", realCurl("/v1/generate", `{"prompt": %s}`, "text")},
	{"curl, streamed", realCurl("/v1/generate:stream", `{"prompt": %s}`, "result.text")},
	{"curl as OpenAI", realCurl("/v1/chat/completions", `{"model": "auto", "messages": [{"role": "user", "content": %s}]}`, "choices.0.message.content")},
	{"signalbox ask", func(_ *testing.T, c *suite.Client) string {
		return strings.TrimSpace(c.CLI("ask", realQuestion).Want(0).Stdout)
	}},
	{"signalbox ask --json", func(_ *testing.T, c *suite.Client) string {
		return c.CLI("ask", "--json", realQuestion).Want(0).Get("text").String()
	}},
	{"OpenAI SDK", func(t *testing.T, c *suite.Client) string {
		reply, err := sdkOpenAI(c).Chat.Completions.New(t.Context(), realChat)
		if err != nil {
			t.Fatal(err)
		}
		return reply.Choices[0].Message.Content
	}},
	{"OpenAI SDK, streamed", func(t *testing.T, c *suite.Client) string {
		var whole openai.ChatCompletionAccumulator
		stream := sdkOpenAI(c).Chat.Completions.NewStreaming(t.Context(), realChat)
		for stream.Next() {
			whole.AddChunk(stream.Current())
		}
		if err := stream.Err(); err != nil || len(whole.Choices) != 1 {
			t.Fatalf("got %+v, %v", whole, err)
		}
		return whole.Choices[0].Message.Content
	}},
}

var realChat = openai.ChatCompletionNewParams{Model: "auto", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(realQuestion)}}

func realGRPCurl(method string) func(*testing.T, *suite.Client) string {
	return func(t *testing.T, c *suite.Client) string {
		out := suite.Command{Path: suite.Need(t, "grpcurl"), Args: []string{
			"-plaintext", "-d", `{"prompt": ` + suite.Quote(realQuestion) + `}`, c.GRPCAddr, "signalbox.router.v1.RouterService/" + method,
		}}.Run(t).Want(0)
		var text strings.Builder
		gjson.ForEachLine(out.Stdout, func(message gjson.Result) bool {
			text.WriteString(message.Get("text").String())
			return true
		})
		return text.String()
	}
}

// realCurl sends no content type, as people do by hand.
func realCurl(path, body, textAt string) func(*testing.T, *suite.Client) string {
	return func(t *testing.T, c *suite.Client) string {
		out := suite.Command{Path: suite.Need(t, "curl"), Args: []string{
			"--silent", "--show-error", "--fail-with-body", "-d", fmt.Sprintf(body, suite.Quote(realQuestion)), c.URL + path,
		}}.Run(t).Want(0)
		return (&suite.Reply{Body: out.Stdout}).Join(textAt)
	}
}

func TestRealOllamaAnswersEveryClientAndIsAccountedFor(t *testing.T) {
	t.Parallel()
	ollama := realollama.New(t)
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		before := ollama.Usage()
		sys := suite.Start(t, topology, "", "OLLAMA_HOST="+ollama.URL)
		asked := 0
		for _, client := range realClients {
			t.Run(client.name, func(t *testing.T) {
				if got := client.ask(t, sys.In(t)); got != realollama.DefaultReply {
					t.Errorf("the answer is %q", got)
				}
				asked++
			})
		}
		after := ollama.Usage()
		want := realollama.Usage{Requests: asked, Input: after.Input - before.Input, Output: after.Output - before.Output}
		totals := sys.AwaitUsage(want.Requests)
		got := realollama.Usage{Requests: int(totals.GetRequests()), Input: int(totals.GetInputTokens()), Output: int(totals.GetOutputTokens())}
		if got != want || totals.GetEstimated() != 0 || totals.GetCostUsd() != 0 {
			t.Errorf("/v1/usage has %v, and Ollama reported %+v", totals, want)
		}
	})
}

// The generated models count a token a byte, far more than Signalbox estimates, so
// this prompt seems to fit and only Ollama can tell that it does not.
func TestRealOllamaNeverAnswersHalfAPrompt(t *testing.T) {
	t.Parallel()
	ollama := realollama.New(t, realollama.Model{Name: "tiny:1b"})
	sys := suite.Start(t, suite.OneProcess, fmt.Sprintf(`providers: {ollama: {base_url: %q, models: {default: "tiny:1b", fast: "tiny:1b"}, context_window: 2048}}`, ollama.URL))
	chat := func(text string) *suite.Reply {
		return sys.Post("/v1/chat/completions", `{"model": "auto", "max_tokens": 20, "messages": [{"role": "user", "content": `+suite.Quote(text)+`}]}`)
	}
	if reply := chat(strings.Repeat("list the pods ", 200)); reply.Status/100 != 4 || ollama.Usage().Requests != 0 {
		t.Errorf("got %d %s, and Ollama reported %+v", reply.Status, reply.Body, ollama.Usage())
	}
	chat("list the pods").Want(http.StatusOK)
}
