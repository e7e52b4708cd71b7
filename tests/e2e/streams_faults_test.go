package e2e_test

import (
	"slices"
	"strings"
	"testing"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// withBackup runs a test for every pair, with "auto" falling back to another kind.
func withBackup(t *testing.T, settings string, test func(t *testing.T, p kindsPair, backup *fake.Provider)) {
	for i, kind := range fake.Kinds {
		backup := fake.Kinds[(i+1)%len(fake.Kinds)]
		rig := startKinds(t, kindsOptions{route: []fake.Kind{kind, backup}, settings: settings})
		rig.eachPair(t, func(t *testing.T, p kindsPair) { test(t, p, rig.fakes[backup]) }, kind)
	}
}

func TestAStreamThatBreaksOffEndsInAnError(t *testing.T) {
	t.Parallel()
	words := strings.SplitAfter("First two three four five six seven", " ")
	withBackup(t, "", func(t *testing.T, p kindsPair, backup *fake.Provider) {
		for _, fault := range []fake.Fault{fake.CutAfterToken, fake.ErrorIn200, fake.Garbage} {
			gate := make(chan struct{})
			p.provider.Script(fake.Reply{Text: words, After: 5, Gate: gate, Fault: fault})
			call := p.wire.open(t, p.Client, wireRequest{stream: true})
			call.await("First")
			close(gate)
			answer := p.wire.answer(&suite.Reply{Body: call.finish()})
			if answer.done || answer.failure == "" || answer.text != strings.Join(words[:5], "") || strings.Contains(answer.Body, "[DONE]") {
				t.Errorf("%s: %s", fault, answer.Body)
			}
		}
		for _, row := range p.AwaitAttempts(len(p.provider.Calls())) {
			if row.GetOutcome() != tokensv1.Outcome_OUTCOME_FAILED {
				t.Errorf("the ledger has %v", row)
			}
		}
		if calls := backup.Calls(); len(calls) > 0 {
			t.Errorf("the backup got %d calls", len(calls))
		}
	})
}

func TestAStreamThatFailsBeforeItsContentFallsBackUnseen(t *testing.T) {
	t.Parallel()
	withBackup(t, "", func(t *testing.T, p kindsPair, backup *fake.Provider) {
		p.provider.Always(fake.Reply{Fault: fake.ErrorIn200})
		backup.Always(fake.Text("From ", "the backup."))
		answer := p.send(wireRequest{model: "auto", stream: true}).says(t, "From the backup.")
		if level := answer.Header.Get("X-Signalbox-Level"); level != "2" {
			t.Errorf("the level is %q", level)
		}
		var ids []string
		for _, event := range answer.Events() {
			for _, id := range event.Get("[id,message.id,response.id]").Array() {
				ids = append(ids, id.String())
			}
		}
		if len(slices.Compact(ids)) > 1 || strings.Count(answer.Body, "event: message_start") > 1 {
			t.Errorf("the client saw two streams: %s", answer.Body)
		}
	})
}

func TestAStreamIsTheSameHoweverItsBytesArrive(t *testing.T) {
	t.Parallel()
	chunks := []string{"重啟", " \"web\"\n\n", "data: [DONE]\n\n", "🙂"}
	startKinds(t, kindsOptions{}).eachPair(t, func(t *testing.T, p kindsPair) {
		p.provider.Script(fake.Reply{Text: chunks, Bytewise: true})
		p.send(wireRequest{stream: true}).says(t, strings.Join(chunks, ""))
	})
}

func largeCall(size int) fake.Reply {
	call := fake.ToolCall{Name: "list_pods", Arguments: `{"zone":"` + plainProse(size) + `"}`}
	return fake.Reply{Text: []string{"Looking. "}, ToolCalls: []fake.ToolCall{call}, Usage: &fake.Usage{Input: 1, Output: 1}}
}

func TestAMiBOfArgumentsArrivesWhole(t *testing.T) {
	t.Parallel()
	reply := largeCall(1 << 20)
	startKinds(t, kindsOptions{}).eachPair(t, func(t *testing.T, p kindsPair) {
		p.provider.Script(reply)
		calls := p.send(wireRequest{stream: true, tools: clusterTools}).complete(t).calls
		if len(calls) != 1 || calls[0].Arguments != reply.ToolCalls[0].Arguments {
			t.Errorf("got %.200q", calls)
		}
	})
}

func TestAnEventPastTheLimitSaysSo(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{})
	rig.fakes[fake.Ollama].Always(largeCall(64 << 20))
	if answer := chatWire.send(rig.Client, wireRequest{stream: true, tools: clusterTools}); answer.done || !strings.Contains(answer.failure, "64 MiB") {
		t.Errorf("status %d: %.1000s", answer.Status, answer.Body)
	}
}
