package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

var sdkTools = []string{"count_replicas", "list_services"}

var sdkScenarios = []struct {
	name  string
	setup sdkSetup
	run   func(t *testing.T, chat sdkChat, target sdkTarget, stream bool)
}{
	{"text", sdkSetup{}, sdkTextTurn},
	{"JSON Schema", sdkSetup{schema: true}, sdkSchemaTurn},
	{"tool loop", sdkSetup{tools: sdkTools}, func(t *testing.T, chat sdkChat, target sdkTarget, stream bool) {
		sdkToolLoop(t, chat, stream, target, target, target)
	}},
	{"provider failure", sdkSetup{}, sdkFailedTurn},
}

func TestSDKsWorkWithEveryProvider(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		sys, targets := sdkStart(t, topology)
		for _, client := range sdkClients {
			for _, target := range targets {
				for _, scenario := range sdkScenarios {
					for _, stream := range []bool{false, true} {
						t.Run(strings.Join([]string{client.name, target.name, scenario.name, sdkMode(stream)}, "/"), func(t *testing.T) {
							scenario.run(t, client.start(sys.Client, scenario.setup), target, stream)
						})
					}
				}
			}
		}
	})
}

// Each loop goes to another provider for its second round, and comes back for the answer.
func TestSDKToolLoopsMoveBetweenProviders(t *testing.T) {
	t.Parallel()
	sys, targets := sdkStart(t, suite.OneProcess)
	for _, client := range sdkClients {
		for _, from := range targets {
			for _, to := range targets {
				if from.kind == to.kind && from.flavour == to.flavour {
					continue
				}
				for _, stream := range []bool{false, true} {
					t.Run(fmt.Sprintf("%s/%s to %s/%s", client.name, from.name, to.name, sdkMode(stream)), func(t *testing.T) {
						sdkToolLoop(t, client.start(sys.Client, sdkSetup{tools: sdkTools}), stream, from, to, from)
					})
				}
			}
		}
	}
}

func TestSDKsAreRoutedByAutoAndStockNames(t *testing.T) {
	t.Parallel()
	sys, _ := sdkStart(t, suite.OneProcess)
	for _, client := range sdkClients {
		for _, model := range []string{"auto", "gpt-4o", "claude-3-5-sonnet-latest"} {
			answer, err := client.start(sys.Client, sdkSetup{}).ask(t.Context(), model, true)
			if err != nil || answer.Text != fake.DefaultText {
				t.Errorf("%s asked for %s, and got %+v and the error %v", client.name, model, answer, err)
			}
		}
	}
}

func sdkTextTurn(t *testing.T, chat sdkChat, target sdkTarget, stream bool) {
	reply := fake.Reply{Reasoning: []string{"Let me ", "count."}, Text: []string{"Three \"replicas\"", ":\n", "三個 ", "<ready> 🚦"}}
	if answer, _ := target.turn(t, chat, stream, reply); answer.Text != strings.Join(reply.Text, "") || answer.Calls != nil {
		t.Errorf("got %+v", answer)
	}
}

func sdkSchemaTurn(t *testing.T, chat sdkChat, target sdkTarget, stream bool) {
	// The fake makes up its answer from the schema that it was given.
	answer, call := target.turn(t, chat, stream, fake.Reply{})
	if !gjson.Valid(answer.Text) || gjson.Get(answer.Text, "pod.phase").String() != "Running" || !gjson.Get(answer.Text, "note").Exists() {
		t.Errorf("got %s from the schema %s", answer.Text, call.Schema)
	}
}

// sdkFailedTurn checks that an SDK gets an error, and not an answer, from a provider that fails.
func sdkFailedTurn(t *testing.T, chat sdkChat, target sdkTarget, stream bool) {
	reply := fake.Reply{Fault: fake.BadRequest}
	if stream {
		// The pace lets the first words reach the SDK before the cut does.
		reply = fake.Reply{Fault: fake.CutAfterToken, After: 5, Pace: 2 * time.Millisecond}
	}
	target.Always(reply)
	before := len(target.Calls())
	if answer, err := chat.ask(t.Context(), target.name, stream); err == nil || len(target.Calls()) == before {
		t.Errorf("got %+v and the error %v", answer, err)
	}
}

// sdkToolLoop runs a round of two parallel calls on each target but the last, which answers.
func sdkToolLoop(t *testing.T, chat sdkChat, stream bool, targets ...sdkTarget) {
	var made []fake.ToolCall
	for round, target := range targets {
		reply := fake.Reply{Reasoning: []string{"Thinking."}, Text: []string{fmt.Sprintf("Round %d.", round)}}
		if round < len(targets)-1 {
			for i, name := range sdkTools {
				reply.ToolCalls = append(reply.ToolCalls, fake.ToolCall{Name: name, Arguments: fmt.Sprintf(`{"ns":"shop-%d-%d"}`, round, i)})
			}
		}
		answer, call := target.turn(t, chat, stream, reply)
		if diff := cmp.Diff(sdkDescribe(reply.ToolCalls), sdkDescribe(answer.Calls)); diff != "" || answer.Text != reply.Text[0] {
			t.Fatalf("round %d: the SDK got %+v (-want +got):\n%s", round, answer, diff)
		}
		sdkCheckHistory(t, call, made)
		if round > 0 && targets[round-1].name == target.name {
			sdkCheckSignature(t, target, call)
		}
		for _, c := range answer.Calls {
			if c.ID == "" || slices.ContainsFunc(made, func(earlier fake.ToolCall) bool { return earlier.ID == c.ID }) {
				t.Errorf("round %d: the id %q is empty or repeated", round, c.ID)
			}
			made = append(made, c)
		}
		chat.report(answer.Calls)
	}
}

func sdkDescribe(calls []fake.ToolCall) (described []string) {
	for _, call := range calls {
		described = append(described, call.Name+gjson.Get(call.Arguments, "@ugly").Raw)
	}
	return described
}

// sdkCheckHistory checks that a provider got the tools, and every call with its own result.
func sdkCheckHistory(t *testing.T, got fake.Call, made []fake.ToolCall) {
	t.Helper()
	var calls []fake.ToolCall
	for _, m := range got.Messages {
		calls = append(calls, m.ToolCalls...)
	}
	results := got.ToolResults()
	if len(got.Tools) != len(sdkTools) || !slices.Equal(sdkDescribe(calls), sdkDescribe(made)) || len(results) != len(made) {
		t.Fatalf("after the calls %v, the provider got %s", sdkDescribe(made), got.Body)
	}
	for i, result := range results {
		// Ollama pairs them by name when a result has no id.
		paired := result.CallID == calls[i].ID || result.CallID == "" && result.ToolName == calls[i].Name
		if !paired || !strings.Contains(result.Text, sdkResult(made[i])) {
			t.Errorf("the call %+v has the result %+v", calls[i], result)
		}
	}
}

// sdkCheckSignature checks that a model which signs its turn gets the signature back,
// through an SDK that may have no field for it. The fake checks that it is its own.
func sdkCheckSignature(t *testing.T, target sdkTarget, got fake.Call) {
	t.Helper()
	if target.kind != fake.Gemini && target.kind != fake.Anthropic {
		return
	}
	turn := got.Messages[len(got.Messages)-1-len(sdkTools)]
	if len(turn.Signatures) == 0 || strings.HasPrefix(turn.Signatures[0], "skip_") {
		t.Errorf("%s did not get its signature back: %s", target.name, got.Body)
	}
}
