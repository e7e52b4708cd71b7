package providertest

import (
	"strings"
	"testing"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
)

// BenchmarkEncode measures the writing of one call's body.
func BenchmarkEncode(b *testing.B, codec provider.Codec, name string, call *provider.Call) {
	b.Run(name, func(b *testing.B) {
		var e jx.Encoder
		b.ReportAllocs()
		for b.Loop() {
			e.Reset()
			if _, err := codec.Encode(&e, call); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// BenchmarkStream measures the reading of a stream that ends with [llm.FinishStop].
func BenchmarkStream(b *testing.B, codec provider.Codec, body string) {
	call := NewCall(codec, &llm.Request{Stream: true}, "model")
	b.ReportAllocs()
	for b.Loop() {
		stream := provider.NewStream(codec, call, strings.NewReader(body))
		for err := error(nil); err == nil; {
			_, err = stream.Next()
		}
		if stream.Outcome.Finish != llm.FinishStop {
			b.Fatal("the stream did not finish")
		}
		stream.Release()
	}
}

// A small request, and an agent's of 32 KB, as OpenAI's chat bodies.
var (
	SmallChat = `{"model":"auto","messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"List the pods."}]}`
	AgentChat = `{"model":"auto","tools":[` + strings.Repeat(agentTool+",", 9) + agentTool + `],"messages":[{"role":"user","content":"Why?"}` +
		strings.Repeat(agentRound, 14) + `]}`

	agentTool = `{"type":"function","function":{"name":"pods","description":"Lists pods.","parameters":{"type":"object","properties":` +
		`{"namespace":{"type":"string","description":"Where to look."},"limit":{"type":"integer","minimum":1}},"required":["namespace"]}}}`
	agentRound = `,{"role":"assistant","tool_calls":[{"id":"c","type":"function","function":{"name":"pods","arguments":"{\"namespace\":\"web\"}"}}]},` +
		`{"role":"tool","tool_call_id":"c","content":"` + strings.Repeat(`web-1 Running\n`, 130) + `"}`
)
