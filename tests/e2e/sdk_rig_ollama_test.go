package e2e_test

import (
	"context"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/ollama/ollama/api"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func sdkOllama(c *suite.Client) *api.Client {
	return api.NewClient(&url.URL{Scheme: "http", Host: strings.TrimPrefix(c.URL, "http://")}, c.HTTP)
}

type sdkOllamaChat struct {
	client  *api.Client
	request api.ChatRequest
}

func newSDKOllamaChat(c *suite.Client, setup sdkSetup) sdkChat {
	request := api.ChatRequest{
		Messages: []api.Message{{Role: "system", Content: sdkSystem}, {Role: "user", Content: sdkQuestion}},
		Options:  map[string]any{"num_predict": sdkCap, "temperature": 0.1, "top_k": 40},
	}
	for _, name := range setup.tools {
		request.Tools = append(request.Tools, api.Tool{Type: "function", Function: api.ToolFunction{Name: name, Parameters: sdkParse[api.ToolFunctionParameters](sdkToolSchema)}})
	}
	if setup.schema {
		request.Format = json.RawMessage(sdkAnswerSchema)
	}
	return &sdkOllamaChat{sdkOllama(c), request}
}

func (c *sdkOllamaChat) ask(ctx context.Context, model string, stream bool) (answer sdkAnswer, err error) {
	c.request.Model, c.request.Stream = model, &stream
	turn := api.Message{Role: "assistant"}
	err = c.client.Chat(ctx, &c.request, func(r api.ChatResponse) error {
		turn.Content, turn.Thinking, turn.ToolCalls = turn.Content+r.Message.Content, turn.Thinking+r.Message.Thinking, append(turn.ToolCalls, r.Message.ToolCalls...)
		answer = sdkAnswer{Text: turn.Content, Input: r.PromptEvalCount, Output: r.EvalCount, Ended: r.Done && r.DoneReason == "stop"}
		return nil
	})
	for _, call := range turn.ToolCalls {
		answer.Calls = append(answer.Calls, fake.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments.String()})
	}
	c.request.Messages = append(c.request.Messages, turn)
	return answer, err
}

// report names the tool and not the call, as Ollama's own examples do.
func (c *sdkOllamaChat) report(calls []fake.ToolCall) {
	for _, call := range calls {
		c.request.Messages = append(c.request.Messages, api.Message{Role: "tool", ToolName: call.Name, Content: sdkResult(call)})
	}
}
