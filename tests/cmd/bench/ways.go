package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// A way into Signalbox prepares its requests, so that sending one is cheap. It also
// returns the least that a provider must get of each.
type way func(c *suite.Client, prompts []prompt, stream bool) (send sender, least int)

// A dialect is a way in over HTTP.
type dialect struct {
	path string
	// body is a format, given the prompt's question, history and tools, and whether to stream.
	body string
	// text and delta are where a reply and a stream's events have the answer.
	text, delta string
	// end is near the end of a stream that is whole.
	end string
}

var (
	openAIDialect = dialect{
		"/v1/chat/completions", `{"model":"auto","messages":[%[2]s{"role":"user","content":%[1]s}],%[3]s"max_tokens":512,"stream":%[4]t}`,
		"choices.0.message.content", "choices.0.delta.content", "data: [DONE]",
	}
	anthropicDialect = dialect{
		"/v1/messages", `{"model":"auto","messages":[{"role":"user","content":%[1]s}],"max_tokens":512,"stream":%[4]t}`,
		"content.0.text", "delta.text", "message_stop",
	}
	responsesDialect = dialect{
		"/v1/responses", `{"model":"auto","input":%[1]s,"max_output_tokens":512,"stream":%[4]t}`,
		"output.0.content.0.text", "delta", "response.completed",
	}
	ollamaDialect = dialect{
		"/api/chat", `{"model":"auto","messages":[{"role":"user","content":%[1]s}],"stream":%[4]t,"options":{"num_predict":512}}`,
		"message.content", "message.content", `"done":true`,
	}
	restGenerate = dialect{"/v1/generate", `{"prompt":%[1]s,"max_tokens":512}`, "text", "result.text", nativeEnd}
	// chat starts a conversation with each request, and so stores two messages.
	chat = dialect{"/v1/chat", `{"message":%[1]s}`, "text", "result.text", nativeEnd}
)

const nativeEnd = "FINISH_REASON_STOP"

func (d dialect) open(c *suite.Client, prompts []prompt, stream bool) (sender, int) {
	if stream && d.end == nativeEnd {
		d.path += ":stream"
	}
	bodies := make([][]byte, len(prompts))
	for i, p := range prompts {
		bodies[i] = fmt.Appendf(nil, d.body, suite.Quote(p.question), p.history, p.tools, stream)
	}
	return func(n int) error {
		reply, err := post(c, d.path, bytes.Replace(bodies[n%len(bodies)], []byte(blankTag), []byte(tag(n)), 1))
		switch {
		case err != nil:
			return err
		case !stream:
			return checkAnswer(n, reply.Get(d.text).String(), wholeAnswer)
		case !strings.Contains(reply.Body[max(len(reply.Body)-4096, 0):], d.end):
			return fmt.Errorf("the stream has no end: %.500s", reply.Body)
		}
		return checkAnswer(n, reply.Join(d.delta), streamedAnswer)
	}, shortest(prompts)
}

func post(c *suite.Client, path string, body []byte) (*suite.Reply, error) {
	reply, err := c.Try(http.MethodPost, path, body)
	if err == nil && reply.Status != http.StatusOK {
		return nil, fmt.Errorf("status %d: %.500s", reply.Status, reply.Body)
	}
	return reply, err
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

func grpcRoute(c *suite.Client, prompts []prompt, _ bool) (sender, int) {
	router := routerv1.NewRouterServiceClient(c.Conn())
	return func(n int) error {
		reply, err := router.Route(context.Background(), &routerv1.RouteRequest{Text: questionFor(prompts, n)})
		if err == nil && reply.GetDecision().GetModel() == "" {
			return fmt.Errorf("no model was chosen: %v", reply)
		}
		return err
	}, 0
}

func grpcGenerate(c *suite.Client, prompts []prompt, stream bool) (sender, int) {
	router := routerv1.NewRouterServiceClient(c.Conn())
	return func(n int) error {
		req := &routerv1.GenerateRequest{Prompt: questionFor(prompts, n), MaxTokens: 512}
		if !stream {
			reply, err := router.Generate(context.Background(), req)
			return cmp.Or(err, checkAnswer(n, reply.GetText(), wholeAnswer))
		}
		var text string
		replies, err := router.GenerateStream(context.Background(), req)
		for err == nil {
			var reply *routerv1.GenerateResponse
			reply, err = replies.Recv()
			text += reply.GetText()
		}
		if !errors.Is(err, io.EOF) {
			return err
		}
		return checkAnswer(n, text, streamedAnswer)
	}, shortest(prompts)
}

// alerts is a storm of ten groups, with an alert for each eight lines of a prompt. Every
// delivery is stored, and each group is triaged once, from a summary.
func alerts(c *suite.Client, prompts []prompt, _ bool) (sender, int) {
	const alert = `{"status":"firing","labels":{"alertname":"HighLatency","severity":"warning"},"annotations":{"summary":%q,"description":%s},` +
		`"startsAt":"2027-01-01T00:00:00Z","fingerprint":"f%d"}`
	bodies := make([][]byte, 10)
	for group := range bodies {
		var all []string
		for lines := range slices.Chunk(strings.SplitAfter(prompts[group].question, "\n"), 8) {
			all = append(all, fmt.Sprintf(alert, tag(group), suite.Quote(strings.Join(lines, "")), len(all)))
		}
		bodies[group] = fmt.Appendf(nil, `{"version":"4","groupKey":"g%d","status":"firing","receiver":"signalbox",`+
			`"commonLabels":{"alertname":"HighLatency"},"alerts":[%s]}`, group, strings.Join(all, ","))
	}
	return func(n int) error {
		_, err := post(c, "/v1/alerts", bodies[n%len(bodies)])
		return err
	}, 0
}
