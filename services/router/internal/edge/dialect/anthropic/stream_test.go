package anthropic_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect/anthropic"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// outline gives a stream as "<(text:a)(tool_use:{})end_turn>". It fails unless every
// event is named after its type and addresses the latest block, numbered with no gaps.
func outline(t *testing.T, stream []byte) string {
	t.Helper()
	var b strings.Builder
	blocks := 0
	for event := range bytes.SplitSeq(bytes.TrimSuffix(stream, []byte("\n\n")), []byte("\n\n")) {
		name, data, _ := strings.Cut(strings.TrimPrefix(string(event), "event: "), "\ndata: ")
		var doc jsondoc.Doc
		if err := doc.Parse([]byte(data)); err != nil || !doc.Root().Get("type").Is(name) {
			t.Fatalf("bad event %q: %v", event, err)
		}
		root := doc.Root()
		switch delta := root.Get("delta"); name {
		case "content_block_start":
			blocks++
			b.WriteString("(" + root.Get("content_block").Get("type").Str() + ":")
		case "content_block_delta", "message_delta":
			for _, field := range []string{"text", "thinking", "signature", "partial_json", "stop_reason"} {
				b.WriteString(delta.Get(field).Str())
			}
		default:
			b.WriteString(map[string]string{"message_start": "<", "content_block_stop": ")", "message_stop": ">", "error": "!"}[name])
		}
		if index := root.Get("index"); index.Present() && index.Int() != blocks-1 {
			t.Fatalf("after %d blocks came %q", blocks, event)
		}
	}
	return b.String()
}

func translate(pieces []llm.Piece, finish llm.Finish) []byte {
	s := anthropic.Messages{}.NewStream(head(true))
	out := s.Begin(s.KeepAlive(nil), &llm.Outcome{})
	for _, p := range pieces {
		p.Text = bytes.Clone(p.Text)
		out = s.Piece(out, &p)
		clear(p.Text) // a provider's buffer is used again
	}
	return s.End(out, &llm.Outcome{Finish: finish})
}

func TestTranslatedStream(t *testing.T) {
	for _, tt := range []struct {
		name   string
		pieces []llm.Piece
		finish llm.Finish
		want   string
	}{
		{
			"thinking, then text", []llm.Piece{piece(llm.PieceReasoning, "hm"), piece(llm.PieceText, "a"), piece(llm.PieceText, "\n\nb")},
			llm.FinishStop, "<(thinking:hm)(text:a\n\nb)end_turn>",
		},
		{
			"a signature ends its block", []llm.Piece{{Kind: llm.PieceReasoning, Signature: []byte("s")}, piece(llm.PieceReasoning, "hm")},
			llm.FinishLength, "<(thinking:s)(thinking:hm)max_tokens>",
		},
		{
			"text inside a call", []llm.Piece{call(0, "a", `{"n":"}`), piece(llm.PieceText, "x"), call(0, "", `"}`), call(0, "", "\n")},
			llm.FinishToolCalls, `<(tool_use:{"n":"}"})(text:x)tool_use>`,
		},
		{"calls with no arguments", []llm.Piece{call(0, "a", ""), call(1, "b", "null")}, llm.FinishToolCalls, "<(tool_use:)(tool_use:{})tool_use>"},
		{"a call that the cap cut off stays open", []llm.Piece{call(0, "a", `{"n":`)}, llm.FinishLength, `<(tool_use:{"n":max_tokens>`},
		{
			"and so does one that is refused", []llm.Piece{call(0, "a", `{"n":`), piece(llm.PieceRefusal, "No.")},
			llm.FinishRefusal, `<(tool_use:{"n":(text:No.)refusal>`,
		},
	} {
		if got := outline(t, translate(tt.pieces, tt.finish)); got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.name, got, tt.want)
		}
	}
}

func TestInterleavedCallsComeOutInSequence(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var pieces []llm.Piece
		var unsent []string
		want, left := "<", 0
		for calls := 1 + random.IntN(4); len(unsent) < calls || left > 0; {
			if i := random.IntN(min(len(unsent)+1, calls)); i == len(unsent) {
				arguments := fmt.Sprintf(`{"a":{"b":"}\"{\\"},"n":%d}`, i)
				pieces, unsent = append(pieces, call(i, "c", "")), append(unsent, arguments)
				want, left = want+"(tool_use:"+arguments+")", left+len(arguments)
			} else if n := min(random.IntN(9), len(unsent[i])); n > 0 {
				pieces, unsent[i], left = append(pieces, call(i, "", unsent[i][:n])), unsent[i][n:], left-n
			}
		}
		if got := outline(t, translate(pieces, llm.FinishToolCalls)); got != want+"tool_use>" {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestARelayedStreamCanBeEndedAnywhere(t *testing.T) {
	frames := bytes.SplitAfter(translate([]llm.Piece{piece(llm.PieceText, "a"), call(0, "c", "{}")}, llm.FinishToolCalls), []byte("\n\n"))
	for sent, want := range []string{"<", "<", "<", "<(text:)", "<(text:a)", "<(text:a)", "<(text:a)(tool_use:"} {
		s := anthropic.Messages{}.NewStream(head(false))
		s.Relay(&llm.Outcome{})
		var out []byte
		for _, raw := range frames[:sent] {
			frame := llm.Frame{Raw: raw}
			if bytes.Contains(raw, []byte(`"tool_use"`)) {
				frame.Pieces = []llm.Piece{call(0, "c", "")}
			}
			out = s.Frame(out, &frame)
		}
		if got := outline(t, s.Fail(bytes.Clone(out), llm.Errorf(llm.CodeUnavailable, "cut"))); !strings.HasSuffix(got, "!") || strings.Contains(got, ">") {
			t.Errorf("failed after %d frames: %s", sent, got)
		}
		out = s.End(s.Piece(out, new(piece(llm.PieceRefusal, "No."))), &llm.Outcome{Finish: llm.FinishRefusal})
		if got := outline(t, out); got != want+"(text:No.)refusal>" {
			t.Errorf("refused after %d frames: %s", sent, got)
		}
	}
}

func BenchmarkStream(b *testing.B) {
	head, word, outcome := head(false), piece(llm.PieceText, " word"), llm.Outcome{Finish: llm.FinishStop}
	var out []byte
	b.ReportAllocs()
	for b.Loop() {
		s := anthropic.Messages{}.NewStream(head)
		out = s.Begin(out[:0], &outcome)
		for range 200 {
			out = s.Piece(out, &word)
		}
		out = s.End(out, &outcome)
	}
}
