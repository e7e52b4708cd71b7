package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// A way into Signalbox prepares its requests, so that sending one is cheap.
type way func(c *suite.Client, prompts []prompt, stream bool) sender

// A dialect is a way in over HTTP.
type dialect struct {
	path string
	// body is a format, given the prompt's question, history and tools, and whether to stream.
	body string
	// text and delta are where a reply and a stream's events have the answer.
	text, delta string
}

var (
	openAIDialect = dialect{
		"/v1/chat/completions", `{"model":"auto","messages":[%[2]s{"role":"user","content":%[1]s}],%[3]s"max_tokens":512,"stream":%[4]t}`,
		"choices.0.message.content", "choices.0.delta.content",
	}
	anthropicDialect = dialect{path: "/v1/messages", body: `{"model":"auto","messages":[{"role":"user","content":%[1]s}],"max_tokens":512}`, text: "content.0.text"}
	responsesDialect = dialect{path: "/v1/responses", body: `{"model":"auto","input":%[1]s,"max_output_tokens":512}`, text: "output.0.content.0.text"}
	ollamaDialect    = dialect{path: "/api/chat", body: `{"model":"auto","messages":[{"role":"user","content":%[1]s}],"stream":false,"options":{"num_predict":512}}`, text: "message.content"}
	restGenerate     = dialect{path: "/v1/generate", body: `{"prompt":%[1]s,"max_tokens":512}`, text: "text"}
)

func (d dialect) open(c *suite.Client, prompts []prompt, stream bool) sender {
	bodies := make([][]byte, len(prompts))
	for i, p := range prompts {
		bodies[i] = fmt.Appendf(nil, d.body, suite.Quote(p.question), p.history, p.tools, stream)
	}
	return func(n int) error {
		body := bytes.Replace(bodies[n%len(bodies)], []byte(blankTag), []byte(tag(n)), 1)
		reply, err := c.Try(http.MethodPost, d.path, body)
		switch {
		case err != nil:
			return err
		case reply.Status != http.StatusOK || stream && !strings.HasSuffix(reply.Body, "data: [DONE]\n\n"):
			return fmt.Errorf("status %d: %.500s", reply.Status, reply.Body)
		case stream:
			return checkAnswer(n, reply.Join(d.delta), streamedAnswer)
		}
		return checkAnswer(n, reply.Get(d.text).String(), wholeAnswer)
	}
}

func checkAnswer(n int, got, rest string) error {
	if got != tag(n)+rest {
		return fmt.Errorf("request %d got the wrong answer: %.500q", n, got)
	}
	return nil
}

func questionFor(prompts []prompt, n int) string {
	return strings.Replace(prompts[n%len(prompts)].question, blankTag, tag(n), 1)
}

func grpcRoute(c *suite.Client, prompts []prompt, _ bool) sender {
	router := routerv1.NewRouterServiceClient(c.Conn())
	return func(n int) error {
		reply, err := router.Route(context.Background(), &routerv1.RouteRequest{Text: questionFor(prompts, n)})
		if err == nil && reply.GetDecision().GetModel() == "" {
			return fmt.Errorf("no model was chosen: %v", reply)
		}
		return err
	}
}

func grpcGenerate(c *suite.Client, prompts []prompt, _ bool) sender {
	router := routerv1.NewRouterServiceClient(c.Conn())
	return func(n int) error {
		reply, err := router.Generate(context.Background(), &routerv1.GenerateRequest{Prompt: questionFor(prompts, n), MaxTokens: 512})
		if err != nil {
			return err
		}
		return checkAnswer(n, reply.GetText(), wholeAnswer)
	}
}

// chat starts a conversation with each request, and so stores two messages.
func chat(c *suite.Client, prompts []prompt, _ bool) sender {
	return func(n int) error {
		reply, err := c.Try(http.MethodPost, "/v1/chat", fmt.Sprintf(`{"conversation_id":"c%d","message":%s}`, n, suite.Quote(questionFor(prompts, n))))
		if err != nil {
			return err
		}
		return checkAnswer(n, reply.Get("text").String(), wholeAnswer)
	}
}

// alerts is a storm of ten groups: every delivery is stored, and each group is triaged once.
func alerts(c *suite.Client, prompts []prompt, _ bool) sender {
	const body = `{"version":"4","groupKey":"g%[1]d","status":"firing","receiver":"signalbox","commonLabels":{"alertname":"HighLatency"},"alerts":[` +
		`{"status":"firing","labels":{"alertname":"HighLatency","severity":"warning"},"annotations":{"description":%[2]s},"startsAt":"2027-01-01T00:00:00Z","fingerprint":"f%[1]d"}]}`
	return func(n int) error {
		reply, err := c.Try(http.MethodPost, "/v1/alerts", fmt.Sprintf(body, n%10, suite.Quote(questionFor(prompts, n%10))))
		if err == nil && reply.Status != http.StatusOK {
			return fmt.Errorf("status %d: %.500s", reply.Status, reply.Body)
		}
		return err
	}
}
