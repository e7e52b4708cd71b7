// Package openaitest has what the tests of OpenAI's and Ollama's endpoints share. The codecs'
// tests read their requests with it too.
package openaitest

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/go-faster/jx"
	"github.com/google/go-cmp/cmp"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	codec "github.com/signalbox-router/signalbox/services/router/internal/core/provider/openai"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider/providertest"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/dialect"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// Read returns the request in a body, or what is wrong with it.
func Read(endpoint dialect.Endpoint, body string) (*llm.Request, error) {
	doc, req := new(jsondoc.Doc), new(llm.Request)
	if err := doc.ParseRequest([]byte(body)); err != nil {
		return nil, err
	}
	endpoint.Read(doc.Root(), nil, req)
	return req, doc.Err()
}

// Head returns the head of the answer to a valid body.
func Head(tb testing.TB, endpoint dialect.Endpoint, body string) *dialect.Head {
	tb.Helper()
	req, err := Read(endpoint, body)
	if err != nil {
		tb.Fatal(err)
	}
	return &dialect.Head{Request: req, RequestID: "r1", Model: "m", Started: time.Unix(7, 0)}
}

// A Reading is a request's fields after its model, and what they must be read as.
type Reading struct {
	Name, Fields string
	// Want leaves out the model, and the source's format and body.
	Want llm.Request
}

// Body returns the whole request.
func (r Reading) Body() string { return `{"model":"auto",` + r.Fields + `}` }

// CheckReadings compares what the endpoint reads with what it should.
func CheckReadings(t *testing.T, endpoint dialect.Endpoint, wire llm.Wire, readings []Reading) {
	for _, r := range readings {
		t.Run(r.Name, func(t *testing.T) {
			got := Head(t, endpoint, r.Body()).Request
			if string(got.Source.Body.Raw()) != r.Body() {
				t.Error("the source lacks the body, which the privacy scan reads")
			}
			r.Want.Model, r.Want.Source.Wire = "auto", wire
			options := cmp.Options{
				cmp.Comparer(func(_, _ jsondoc.Value) bool { return true }),
				cmp.FilterValues(func(a, b []llm.Part) bool { return len(a)+len(b) == 0 }, cmp.Ignore()),
			}
			if diff := cmp.Diff(&r.Want, got, options); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// CheckFaults makes sure that each body is refused, with an error that begins as given.
func CheckFaults(t *testing.T, endpoint dialect.Endpoint, faults map[string]string) {
	t.Helper()
	for body, want := range faults {
		if _, err := Read(endpoint, body); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got error %v, want %s", body, err, want)
		}
	}
}

// FuzzRead feeds the endpoint any body. One that it accepts must have something to
// answer, and give valid JSON when relayed, translated and answered.
func FuzzRead(f *testing.F, endpoint dialect.Endpoint, seeds []Reading) {
	for _, r := range seeds {
		f.Add(r.Body())
	}
	f.Fuzz(func(t *testing.T, body string) {
		req, err := Read(endpoint, body)
		if err != nil {
			return
		}
		if req.Model == "" || len(req.Messages) == 0 && req.Source.Untranslatable == "" {
			t.Fatal("a request with no model or no messages was accepted")
		}
		var e jx.Encoder
		for _, model := range []string{"qwen", "gpt-6-luna"} {
			for _, relay := range []bool{false, req.Source.Wire == llm.WireOpenAI} {
				call := providertest.NewCall(codec.Codec{}, req, model)
				call.Relay = relay
				e.Reset()
				if _, err := (codec.Codec{}).Encode(&e, call); err == nil && !json.Valid(e.Bytes()) {
					t.Fatalf("%s was sent %s", model, e.Bytes())
				}
			}
		}
		e.Reset()
		if endpoint.WriteReply(&e, &dialect.Head{Request: req}, new(llm.Reply)); !json.Valid(e.Bytes()) {
			t.Fatalf("the reply is %s", e.Bytes())
		}
	})
}

// BenchmarkRead measures the indexing and reading of one body.
func BenchmarkRead(b *testing.B, endpoint dialect.Endpoint, name, body string) {
	b.Run(name, func(b *testing.B) {
		var doc jsondoc.Doc
		src, req := []byte(body), new(llm.Request)
		b.ReportAllocs()
		for b.Loop() {
			*req = llm.Request{}
			err := doc.ParseRequest(src)
			if endpoint.Read(doc.Root(), nil, req); err != nil || doc.Err() != nil {
				b.Fatal(err, doc.Err())
			}
		}
	})
}

// BenchmarkStream measures the writing of a translated stream of 200 pieces.
func BenchmarkStream(b *testing.B, streamer dialect.Streamer, head *dialect.Head) {
	piece, outcome := &llm.Piece{Text: []byte(" word")}, &llm.Outcome{Finish: llm.FinishStop}
	var buf []byte
	b.ReportAllocs()
	for b.Loop() {
		w := streamer.NewStream(head)
		buf = w.Begin(buf[:0], outcome)
		for range 200 {
			buf = w.Piece(buf, piece)
		}
		buf = w.End(buf, outcome)
	}
}

// Text returns a text part.
func Text(text string) llm.Part { return llm.Part{Text: jsondoc.Quote(text)} }

// Turn returns a message.
func Turn(index int, role llm.Role, parts ...llm.Part) llm.Message {
	return llm.Message{Index: index, Role: role, Parts: parts}
}

// Mixed is an answer with thinking, text, and two calls whose arguments interleave.
var Mixed = llm.Reply{
	Pieces: []llm.Piece{
		{Kind: llm.PieceReasoning, Text: []byte("hm")},
		{Kind: llm.PieceReasoning, Signature: []byte("sig")},
		{Kind: llm.PieceRedactedReasoning, Signature: []byte("sig")},
		{Text: []byte("a\n")},
		{Text: []byte("好")},
		{Kind: llm.PieceToolCall, ID: "c0", Name: "f"},
		{Kind: llm.PieceToolCall, Index: 1, ID: "c1", Name: "g", Text: []byte("{}")},
		{Kind: llm.PieceToolCall, Text: []byte(`{"n":1}`)},
	},
	Outcome: llm.Outcome{Finish: llm.FinishToolCalls, Usage: llm.Usage{Input: 10, Output: 5, Cached: 4, CacheWrite: 3, Reasoning: 2}},
}

// Refusal is an answer that a safety rule stopped.
var Refusal = llm.Reply{Pieces: []llm.Piece{{Kind: llm.PieceRefusal, Text: []byte("no")}}, Outcome: llm.Outcome{Finish: llm.FinishRefusal}}

// Whole returns the reply as the endpoint writes it.
func Whole(endpoint dialect.Endpoint, head *dialect.Head, reply llm.Reply) string {
	var e jx.Encoder
	endpoint.WriteReply(&e, head, &reply)
	return e.String()
}

// Streamed returns the reply as a translated stream.
func Streamed(streamer dialect.Streamer, head *dialect.Head, reply llm.Reply) string {
	w := streamer.NewStream(head)
	out := w.Begin(nil, new(llm.Outcome))
	for i := range reply.Pieces {
		out = w.Piece(out, &reply.Pieces[i])
	}
	return string(w.End(out, &reply.Outcome))
}
