package openai_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// bothWays runs a benchmark for a relayed call and for a translated one.
func bothWays(b *testing.B, name, request string, run func(*testing.B, *provider.Call)) {
	for _, way := range []string{"relayed", "translated"} {
		b.Run(name+"/"+way, func(b *testing.B) {
			call := providertest.NewCall(codec, read(b, request), "qwen")
			call.Relay = way == "relayed"
			b.ReportAllocs()
			run(b, call)
		})
	}
}

const smallRequest = `{"model":"auto",` + hi + `,"max_tokens":100}`

func BenchmarkEncode(b *testing.B) {
	round := `,{"role":"assistant","tool_calls":[{"id":"call_1","type":"function","function":{"name":"pods","arguments":"{\"ns\":\"shop\"}"}}]},` +
		`{"role":"tool","tool_call_id":"call_1","content":"` + strings.Repeat(`checkout-7d9 1/1 Running 0 3d\n`, 100) + `"}`
	run := func(b *testing.B, call *provider.Call) {
		var e jx.Encoder
		for b.Loop() {
			e.Reset()
			if _, err := codec.Encode(&e, call); err != nil {
				b.Fatal(err)
			}
		}
	}
	bothWays(b, "small", smallRequest, run)
	bothWays(b, "32KB", `{"model":"auto","messages":[{"role":"user","content":"hi"}`+strings.Repeat(round, 10)+`]}`, run)
}

func BenchmarkDecode(b *testing.B) {
	body := []byte(completion(`"content":"All three replicas are healthy."`, "stop"))
	bothWays(b, "small", smallRequest, func(b *testing.B, call *provider.Call) {
		var doc jsondoc.Doc
		for b.Loop() {
			if err := codec.Decode(call, body, &doc, new(llm.Reply)); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkStream(b *testing.B) {
	body := opening + strings.Repeat(say(" word"), 200) + closing("stop") + usage + done
	bothWays(b, "200 chunks", smallRequest, func(b *testing.B, call *provider.Call) {
		for b.Loop() {
			stream := provider.NewStream(codec, call, strings.NewReader(body))
			var err error
			for err == nil {
				_, err = stream.Next()
			}
			if stream.Release(); !errors.Is(err, io.EOF) {
				b.Fatal(err)
			}
		}
	})
}
