package anthropic_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
)

func BenchmarkEncode(b *testing.B) {
	small := &llm.Request{Messages: []llm.Message{system("Be brief."), user(text("List the pods."))}}
	large := &llm.Request{Tools: pods, Messages: slices.Clone(small.Messages)}
	for _, id := range strings.Split("abcdefghijklmnop", "") {
		large.Messages = append(large.Messages, assistant(call(id)), user(result(id, strings.Repeat("web-1 Running\n", 135))))
	}
	for _, size := range []struct {
		name string
		req  *llm.Request
	}{{"small", small}, {"32KB", large}} {
		translated := providertest.NewCall(codec, size.req, sonnet)
		body, _ := encode(b, translated)
		b.Run(size.name+"/translated", func(b *testing.B) { benchmarkEncode(b, translated) })
		b.Run(size.name+"/relayed", func(b *testing.B) { benchmarkEncode(b, relayed(b, "claude-opus-5-5", body)) })
	}
}

func benchmarkEncode(b *testing.B, call *provider.Call) {
	var e jx.Encoder
	b.ReportAllocs()
	for b.Loop() {
		e.Reset()
		if _, err := codec.Encode(&e, call); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkStream(b *testing.B) {
	body := events(opening, startText) + strings.Repeat(events(say(" word")), 200) + events(stop(0), finish("end_turn"), closing)
	call := providertest.NewCall(codec, &llm.Request{Stream: true}, sonnet)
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
