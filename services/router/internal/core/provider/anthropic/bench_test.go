package anthropic_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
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
		providertest.BenchmarkEncode(b, codec, size.name+"/translated", translated)
		providertest.BenchmarkEncode(b, codec, size.name+"/relayed", relayed(b, "claude-opus-5-5", body))
	}
}

func BenchmarkStream(b *testing.B) {
	body := events(opening, startText) + strings.Repeat(events(say(" word")), 200) + events(stop(0), finish("end_turn"), closing)
	providertest.BenchmarkStream(b, codec, body)
}
