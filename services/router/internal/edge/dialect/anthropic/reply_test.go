package anthropic_test

import (
	"strings"
	"testing"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/anthropic"
)

func head(showThinking bool) *dialect.Head {
	return &dialect.Head{Request: &llm.Request{Reasoning: llm.Reasoning{Show: showThinking}}, RequestID: "r1", Model: "m"}
}

func piece(kind llm.PieceKind, text string) llm.Piece {
	return llm.Piece{Kind: kind, Text: []byte(text)}
}

func call(index int, id, arguments string) llm.Piece {
	return llm.Piece{Kind: llm.PieceToolCall, Index: index, ID: id, Name: strings.ToUpper(id), Text: []byte(arguments)}
}

func written(write func(*jx.Encoder)) string {
	var e jx.Encoder
	write(&e)
	return e.String()
}

func TestWriteReply(t *testing.T) {
	pieces := []llm.Piece{piece(llm.PieceReasoning, "hm"), piece(llm.PieceText, "a"), piece(llm.PieceText, "\xff"), call(0, "x", ""), call(1, "y", `{"n":`)}
	const content = `{"type":"text","text":"a�"},{"type":"tool_use","id":"x","name":"X","input":{}},` +
		`{"type":"tool_use","id":"y","name":"Y","input":{"unparsed_arguments":"{\"n\":"}}],`
	for _, tt := range []struct {
		name  string
		show  bool
		reply llm.Reply
		want  string
	}{
		{
			"thinking that was asked for", true, llm.Reply{Pieces: pieces, Outcome: llm.Outcome{Finish: llm.FinishToolCalls}},
			`{"type":"thinking","thinking":"hm","signature":""},` + content + `"stop_reason":"tool_use","stop_sequence":null,"stop_details":null`,
		},
		{
			"thinking that was not", false, llm.Reply{Pieces: pieces, Outcome: llm.Outcome{Finish: llm.FinishLength}},
			content + `"stop_reason":"max_tokens","stop_sequence":null,"stop_details":null`,
		},
		{
			"a stop sequence", false, llm.Reply{Outcome: llm.Outcome{Finish: llm.FinishStop, StopSequence: "END"}},
			`],"stop_reason":"stop_sequence","stop_sequence":"END","stop_details":null`,
		},
		{
			"a refusal", false, llm.Reply{Pieces: []llm.Piece{piece(llm.PieceRefusal, "No.")}, Outcome: llm.Outcome{Finish: llm.FinishRefusal}},
			`{"type":"text","text":"No."}],"stop_reason":"refusal","stop_sequence":null,"stop_details":{"type":"refusal","category":null,"explanation":"No."}`,
		},
	} {
		tt.reply.Usage = llm.Usage{Input: 6010, Cached: 5000, CacheWrite: 1000, Output: 9, Reasoning: 4}
		want := `{"id":"msg_r1","type":"message","role":"assistant","model":"m","content":[` + tt.want + `,"usage":{"input_tokens":10,` +
			`"cache_creation_input_tokens":1000,"cache_read_input_tokens":5000,"output_tokens":9,"output_tokens_details":{"thinking_tokens":4}}}`
		if got := written(func(e *jx.Encoder) { anthropic.Messages{}.WriteReply(e, head(tt.show), &tt.reply) }); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", tt.name, got, want)
		}
	}
}

func TestWriteError(t *testing.T) {
	for code, want := range map[llm.Code]string{
		llm.CodeContextLength:   `"invalid_request_error","message":"prompt is too long: why"`,
		llm.CodeNoTarget:        `"invalid_request_error","message":"why"`,
		llm.CodeUnauthenticated: `"authentication_error","message":"why"`,
		llm.CodeModelNotFound:   `"not_found_error","message":"why"`,
		llm.CodeTooLarge:        `"request_too_large","message":"why"`,
		llm.CodeRateLimited:     `"rate_limit_error","message":"why"`,
		llm.CodeUnavailable:     `"overloaded_error","message":"why"`,
	} {
		got := written(func(e *jx.Encoder) { anthropic.CountTokens{}.WriteError(e, llm.Errorf(code, "why"), "r1") })
		if got != `{"type":"error","error":{"type":`+want+`},"request_id":"r1"}` {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWriteModels(t *testing.T) {
	got := written(func(e *jx.Encoder) {
		anthropic.WriteModels(e, []dialect.Model{{Name: "auto", Window: 32768, Images: true}, {Name: "vectors", Embedding: true}})
	})
	want := `{"data":[{"type":"model","id":"auto","display_name":"auto","created_at":"1970-01-01T00:00:00Z","max_input_tokens":32768,` +
		`"capabilities":{"image_input":{"supported":true}}}],"has_more":false,"first_id":"auto","last_id":"auto"}`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
