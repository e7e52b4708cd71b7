package e2e_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
)

func TestChatStreamsSuitStrictAccumulators(t *testing.T) {
	t.Parallel()
	rig := startKinds(t, kindsOptions{})
	script := []fake.ToolCall{{Name: "list_pods", Arguments: `{"zone":"a"}`}, {Name: "list_nodes", Arguments: `{"zone":"b"}`}}
	for kind, provider := range rig.fakes {
		t.Run(string(kind), func(t *testing.T) {
			provider.Script(fake.Reply{Text: []string{"Let me ", "look."}, ToolCalls: script})
			answer := chatWire.send(rig.In(t), wireRequest{
				model: string(kind), stream: true, tools: clusterTools, sampling: `"stream_options":{"include_usage":true},`,
			}).says(t, "Let me look.")

			events, usages := answer.Events(), 0
			var indexes []int64
			var endings []string
			for _, event := range events {
				delta, problem := event.Get("choices.0.delta"), ""
				calls, content := delta.Get("tool_calls"), delta.Get("content")
				for _, call := range calls.Array() {
					if indexes = append(indexes, call.Get("index").Int()); !call.Get("index").Exists() {
						problem = "a tool delta has no index"
					}
				}
				reason := event.Get("choices.0.finish_reason").String()
				switch {
				case event.Get("id").String() == "" || event.Get("id").Raw != events[0].Get("id").Raw:
					problem = "the id changed"
				case calls.IsArray() && len(calls.Array()) == 0:
					problem = "tool_calls is empty"
				case calls.IsArray() && content.Raw == `""`:
					problem = "an empty content is beside a tool delta"
				case reason != "" && (calls.IsArray() || content.String() != ""):
					problem = "the closing chunk has content"
				}
				if problem != "" {
					t.Errorf("%s: %s", problem, event.Raw)
				}
				if reason != "" {
					endings = append(endings, reason)
				}
				if event.Get("usage").IsObject() {
					usages++
				}
			}
			if !slices.Equal(slices.Compact(indexes), []int64{0, 1}) || !slices.Equal(endings, []string{"tool_calls"}) || usages != 1 ||
				!strings.HasSuffix(answer.Body, "data: [DONE]\n\n") {
				t.Fatalf("the stream is %s", answer.Body)
			}
			if got := answer.calls; got[0].ID == got[1].ID || got[0].Arguments != script[0].Arguments || got[1].Arguments != script[1].Arguments {
				t.Errorf("the calls are %v", got)
			}
		})
	}
}
