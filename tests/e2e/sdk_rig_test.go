package e2e_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

const (
	sdkSystem   = "Be brief."
	sdkQuestion = "How many replicas does checkout have?"
	sdkCap      = 2000
	// Ollama's client can hold no more of a tool's schema than this.
	sdkToolSchema = `{"type":"object","properties":{"ns":{"type":"string"}},"required":["ns"]}`
	// A strict schema with a reference, a nullable type and a null inside an enum.
	sdkAnswerSchema = `{"type":"object","properties":{"pod":{"$ref":"#/$defs/pod"},"note":{"type":["string","null"]}},"required":["pod","note"],"additionalProperties":false,` +
		`"$defs":{"pod":{"type":"object","properties":{"phase":{"type":["string","null"],"enum":["Running",null]}},"required":["phase"],"additionalProperties":false}}}`
)

// An sdkSetup is what a conversation offers and demands.
type sdkSetup struct {
	tools  []string
	schema bool
}

// An sdkAnswer is one reply as an SDK gave it to its caller.
type sdkAnswer struct {
	Text          string
	Calls         []fake.ToolCall
	Input, Output int
	// Ended means that the reply gave the reason for a complete turn of its kind.
	Ended bool
}

// An sdkChat is a conversation that one vendor's SDK keeps in its own types, so it
// sends back only what that SDK knows of.
type sdkChat interface {
	// ask sends the conversation, and adds the answer to it.
	ask(ctx context.Context, model string, stream bool) (sdkAnswer, error)
	// report adds one result for each call.
	report(calls []fake.ToolCall)
}

// sdkResult is what a call returns: something that no other call does.
func sdkResult(call fake.ToolCall) string {
	return call.Name + " in " + strings.Split(call.Arguments, `"`)[3] + " is ready"
}

var sdkClients = []struct {
	name  string
	start func(*suite.Client, sdkSetup) sdkChat
}{
	{"OpenAI chat", newSDKOpenAIChat},
	{"OpenAI Responses", newSDKResponsesChat},
	{"Anthropic", newSDKAnthropicChat},
	{"Ollama", newSDKOllamaChat},
}

// An sdkTarget is a provider, under the name by which callers ask for it.
type sdkTarget struct {
	name, model, embedder string
	kind                  fake.Kind
	flavour               fake.Flavour
	*fake.Provider
}

var sdkTargets = []sdkTarget{
	{name: "ollama", kind: fake.Ollama, model: "qwen2.5:7b-instruct", embedder: "nomic-embed-text"},
	{name: "gemini", kind: fake.Gemini, model: "gemini-3.8-flash", embedder: "gemini-embedding-001"},
	{name: "claude", kind: fake.Anthropic, model: "claude-sonnet-5-5"},
	{name: "openai", kind: fake.OpenAI, model: "gpt-4o-mini", embedder: "text-embedding-3-small"},
	{name: "reasoner", kind: fake.OpenAI, model: "gpt-6-luna"},
	{name: "vllm", kind: fake.OpenAI, flavour: fake.VLLM, model: "qwen3-32b"},
	{name: "llamacpp", kind: fake.OpenAI, flavour: fake.LlamaCpp, model: "qwen3-8b"},
}

// sdkStart runs Signalbox in front of one fake for each target.
func sdkStart(t *testing.T, topology suite.Topology) (*suite.System, []sdkTarget) {
	t.Helper()
	const key = "open-sesame"
	policy, targets := "providers:\n", make([]sdkTarget, len(sdkTargets))
	for i, target := range sdkTargets {
		options := fake.Options{Flavour: target.flavour, Models: fake.Named(target.model)}
		extra := ""
		if target.embedder != "" {
			options.Models = append(options.Models, fake.Model{Name: target.embedder})
			extra = fmt.Sprintf(", model_settings: {%q: {}}", target.embedder)
		}
		if target.kind == fake.Ollama {
			extra += fmt.Sprintf(", models: {default: %q, fast: %[1]q, embedding: %q}", target.model, target.embedder)
		} else {
			options.Key, extra = key, extra+", api_key_env: PROVIDER_KEY, daily_quota: unlimited, monthly_quota: unlimited"
		}
		target.Provider = fake.New(t, target.kind, options)
		policy += fmt.Sprintf("  %s: {kind: %s, base_url: %q, model: %q, circuit_breaker: {failure_threshold: 1000}%s}\n", target.name, target.kind, target.URL, target.model, extra)
		targets[i] = target
	}
	return suite.Start(t, topology, policy, "PROVIDER_KEY="+key), targets
}

// last returns the latest call that the provider got.
func (target sdkTarget) last() fake.Call {
	calls := target.AwaitIdle()
	return calls[len(calls)-1]
}

// turn has the target give one reply, and checks what holds for every turn: a single
// valid call that carries the prompt, a proper ending, and the provider's own counts.
func (target sdkTarget) turn(t *testing.T, chat sdkChat, stream bool, reply fake.Reply) (sdkAnswer, fake.Call) {
	t.Helper()
	before := len(target.Calls())
	target.Always(reply)
	answer, err := chat.ask(t.Context(), target.name, stream)
	calls := target.AwaitIdle()[before:]
	for _, call := range calls {
		if call.Rejected != "" {
			t.Fatalf("%s rejected the request: %s\n%s", target.name, call.Rejected, call.Body)
		}
	}
	if err != nil || len(calls) != 1 {
		t.Fatalf("%s got %d calls, and the SDK the error %v", target.name, len(calls), err)
	}
	call := calls[0]
	if !strings.HasPrefix(call.System, sdkSystem) || call.Messages[0].Text != sdkQuestion || call.MaxTokens != sdkCap || call.Stream != stream {
		t.Errorf("%s did not get the request as it was sent: %s", target.name, call.Body)
	}
	if !answer.Ended || answer.Input != call.Usage.Input || answer.Output != call.Usage.Output {
		t.Errorf("the SDK got %+v from %s, which counted %+v", answer, target.name, *call.Usage)
	}
	return answer, call
}

func sdkMode(stream bool) string {
	if stream {
		return "streamed"
	}
	return "whole"
}
