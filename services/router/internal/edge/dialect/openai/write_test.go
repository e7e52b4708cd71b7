package openai_test

import (
	"strings"
	"testing"

	"github.com/go-faster/jx"
	"github.com/google/go-cmp/cmp"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/openai/openaitest"
)

const (
	plain     = `{"model":"auto",` + hi + `}`
	withUsage = `{"model":"auto",` + hi + `,"stream_options":{"include_usage":true}}`
	counts    = `"usage":{"prompt_tokens":10,"completion_tokens":5,"total_tokens":15,"prompt_tokens_details":{"cached_tokens":4,"cache_write_tokens":3},"completion_tokens_details":{"reasoning_tokens":2}}`
	done      = "data: [DONE]\n\n"
)

var chat openai.Chat

func same(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func chunk(choices string) string {
	return `data: {"id":"chatcmpl-r1","object":"chat.completion.chunk","created":7,"model":"m","choices":` + choices + "}\n\n"
}

func delta(fields string) string {
	return chunk(`[{"index":0,"delta":{` + fields + `},"finish_reason":null}]`)
}

func TestWriteReply(t *testing.T) {
	head := openaitest.Head(t, chat, plain)
	same(t, openaitest.Whole(chat, head, openaitest.Mixed), `{"id":"chatcmpl-r1","object":"chat.completion","created":7,"model":"m","choices":[{"index":0,"message":`+
		`{"role":"assistant","content":"a\n好","refusal":null,"reasoning_content":"hm","tool_calls":[{"id":"c0","type":"function","function":{"name":"f","arguments":"{\"n\":1}"}},`+
		`{"id":"c1","type":"function","function":{"name":"g","arguments":"{}"}}]},"logprobs":null,"finish_reason":"tool_calls"}],`+counts+`}`)
	for want, reply := range map[string]llm.Reply{
		`"content":null,"refusal":"no"},"logprobs":null,"finish_reason":"content_filter"`: openaitest.Refusal,
		`"content":"","refusal":null},"logprobs":null,"finish_reason":"length"`:           {Outcome: llm.Outcome{Finish: llm.FinishLength}},
	} {
		if got := openaitest.Whole(chat, head, reply); !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}

func TestStream(t *testing.T) {
	chunks := delta(`"role":"assistant"`) + delta(`"reasoning_content":"hm"`) + delta(`"content":"a\n"`) + delta(`"content":"好"`) +
		delta(`"tool_calls":[{"index":0,"id":"c0","type":"function","function":{"name":"f","arguments":""}}]`) +
		delta(`"tool_calls":[{"index":1,"id":"c1","type":"function","function":{"name":"g","arguments":"{}"}}]`) +
		delta(`"tool_calls":[{"index":0,"function":{"arguments":"{\"n\":1}"}}]`) + chunk(`[{"index":0,"delta":{},"finish_reason":"tool_calls"}]`)
	same(t, openaitest.Streamed(chat, openaitest.Head(t, chat, plain), openaitest.Mixed), chunks+done)
	same(t, openaitest.Streamed(chat, openaitest.Head(t, chat, withUsage), openaitest.Mixed),
		strings.ReplaceAll(chunks, "}\n\n", `,"usage":null}`+"\n\n")+chunk(`[],`+counts)+done)
}

func TestARelayThatSignalboxEndsKeepsItsIDAndClosesEveryChoice(t *testing.T) {
	w := chat.NewStream(openaitest.Head(t, chat, plain))
	w.Relay(&llm.Outcome{ID: "theirs"})
	out := w.Frame(nil, &llm.Frame{Raw: []byte("data: {}\n\n"), Pieces: []llm.Piece{{Choice: 1}}})
	out = w.End(w.Piece(out, &openaitest.Refusal.Pieces[0]), &openaitest.Refusal.Outcome)
	ours := delta(`"refusal":"no"`) + chunk(`[{"index":0,"delta":{},"finish_reason":"content_filter"}]`) + chunk(`[{"index":1,"delta":{},"finish_reason":"content_filter"}]`)
	same(t, string(out), "data: {}\n\n"+strings.ReplaceAll(ours, "chatcmpl-r1", "theirs")+done)
}

func TestKeepAlivesMakeNoEmptyEventAndAFailureNoEnding(t *testing.T) {
	w := chat.NewStream(openaitest.Head(t, chat, plain))
	out := w.Fail(w.KeepAlive(w.Begin(w.KeepAlive(nil), nil)), llm.Errorf(llm.CodeUnavailable, "it\nbroke"))
	same(t, string(out), ": keep-alive\n"+delta(`"role":"assistant"`)+": keep-alive\n"+delta(``)+
		`data: {"error":{"message":"it\nbroke","type":"server_error","param":null,"code":"service_unavailable"}}`+"\n\n")
}

func TestWriteError(t *testing.T) {
	var e jx.Encoder
	chat.WriteError(&e, &llm.Error{Code: llm.CodeContextLength, Message: "long", Param: "messages"}, "r1")
	same(t, e.String(), `{"error":{"message":"long","type":"invalid_request_error","param":"messages","code":"context_length_exceeded"}}`)
	for code := range llm.CodeUnavailable + 1 {
		if openai.ErrorCode(code) == "" {
			t.Errorf("code %d has no word", code)
		}
	}
}

func TestWriteEmbeddings(t *testing.T) {
	reply := llm.Reply{Vectors: [][]float32{{0.1, 2}}, Outcome: llm.Outcome{Usage: llm.Usage{Input: 3}}}
	for format, vector := range map[string]string{"float": `[0.1,2]`, "base64": `"zczMPQAAAEA="`} {
		head := openaitest.Head(t, openai.Embeddings{}, `{"model":"m","input":"a","encoding_format":"`+format+`"}`)
		same(t, openaitest.Whole(openai.Embeddings{}, head, reply),
			`{"object":"list","data":[{"object":"embedding","index":0,"embedding":`+vector+`}],"model":"m","usage":{"prompt_tokens":3,"total_tokens":3}}`)
	}
}

func TestModelsCarryTheUsableWindow(t *testing.T) {
	var e jx.Encoder
	openai.WriteModels(&e, []dialect.Model{{Name: "auto", Owner: "signalbox", Window: 8192}, {Name: "x", Owner: "vllm"}})
	same(t, e.String(), `{"object":"list","data":[{"id":"auto","object":"model","created":0,"owned_by":"signalbox","context_window":8192,"context_length":8192,"max_model_len":8192},`+
		`{"id":"x","object":"model","created":0,"owned_by":"vllm"}]}`)
}

func BenchmarkStream(b *testing.B) {
	openaitest.BenchmarkStream(b, chat, openaitest.Head(b, chat, plain))
}
