package providertest

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/provider"
)

// Check runs each case through the codec: translated and relayed, whole and one
// byte at a time. What is relayed must itself read as the same answer.
func Check(t *testing.T, codec provider.Codec, cases []Case) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			if status := c.Response.Status; status != 0 && status != http.StatusOK {
				c.compare(t, "classified", codec, Answer{Err: codec.Classify(status, []byte(c.Response.Body))})
				return
			}
			c.read(t, "translated", codec, llm.WireNative, c.Response.Body)
			if codec.Wire() == llm.WireGemini { // no caller speaks it
				return
			}
			if relayed := c.read(t, "relayed", codec, codec.Wire(), c.Response.Body); relayed.Err == nil {
				c.read(t, "relayed, and read again", codec, llm.WireNative, string(relayed.Raw))
			}
		})
	}
}

func (c Case) read(t *testing.T, how string, codec provider.Codec, wire llm.Wire, body string) Answer {
	t.Helper()
	req := &llm.Request{Stream: c.Response.Streams(), StreamUsage: true, Source: llm.Source{Wire: wire}}
	switch path := strings.ToLower(c.Request.Path); {
	case strings.Contains(path, "count"):
		req.Operation = llm.Count
	case strings.Contains(path, "embed"):
		req.Operation, req.Messages = llm.Embed, make([]llm.Message, c.Expect.Vectors)
	}
	call := NewCall(codec, req, "model")
	var answer Answer
	if req.Stream {
		c.compare(t, how+", byte by byte", codec, Play(codec, call, iotest.OneByteReader(strings.NewReader(body))))
		answer = Play(codec, call, strings.NewReader(body))
	} else {
		answer = Decode(codec, call, body)
	}
	if call.Relay && req.Operation == llm.Embed && answer.Vectors == nil {
		c.Expect.Vectors, c.Expect.Dimensions = 0, 0 // relayed vectors need not be decoded
	}
	c.compare(t, how, codec, answer)
	return answer
}

func (c Case) compare(t *testing.T, how string, codec provider.Codec, a Answer) {
	t.Helper()
	if err := a.broken(); err != nil {
		t.Fatalf("%s: %v", how, err)
	}
	want := c.Expect
	got := a.shapedLike(want)
	// Gemini also signs text, which no later request needs and no piece carries.
	if codec.Wire() == llm.WireGemini && len(want.ToolCalls) == 0 {
		got.Signatures = want.Signatures
	}
	if len(want.ToolCalls) == 0 {
		want.ToolCalls = nil
	}
	if diff := cmp.Diff(want, got, cmp.Transformer("canonical", canonical)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", how, diff)
	}
	if a.Err == nil && want.Output != nil && !a.Usage.Final {
		t.Errorf("%s: the usage is not marked final", how)
	}
}

func canonical(raw json.RawMessage) string {
	value := jsontext.Value(bytes.Clone(raw))
	if value.Canonicalize() != nil || string(value) == "null" {
		return ""
	}
	return string(value)
}

// shapedLike describes the answer, leaving out what want does not compare.
func (a *Answer) shapedLike(want Expect) Expect {
	got := Expect{
		Text: a.Joined(llm.PieceText), Reasoning: a.Joined(llm.PieceReasoning), Refusal: a.Joined(llm.PieceRefusal),
		Finish: a.Finish.String(), FinishRaw: ifSet(want.FinishRaw, a.RawFinish),
		Input: ifSet(want.Input, &a.Usage.Input), Output: ifSet(want.Output, &a.Usage.Output),
		Cached: ifSet(want.Cached, &a.Usage.Cached), CacheWrite: ifSet(want.CacheWrite, &a.Usage.CacheWrite),
		Thought: ifSet(want.Thought, &a.Usage.Reasoning), Vectors: len(a.Vectors),
	}
	if len(a.Vectors) > 0 {
		got.Dimensions = len(a.Vectors[0])
	}
	for _, p := range a.Pieces {
		if _, state := llm.OpenID(p.ID, llm.WireGemini); len(p.Signature)+len(state) > 0 {
			got.Signatures++
		}
	}
	calls, _ := a.Calls()
	for i, p := range calls {
		call := ToolCall{Name: p.Name, Arguments: p.Text}
		if i >= len(want.ToolCalls) || want.ToolCalls[i].ID != "" {
			call.ID, _ = llm.OpenID(p.ID, llm.WireNative)
		}
		if !json.Valid(p.Text) {
			call.Arguments, call.Partial = nil, string(p.Text)
		}
		got.ToolCalls = append(got.ToolCalls, call)
	}
	if f, failed := errors.AsType[*llm.Failure](a.Err); failed {
		got.Finish, got.Error = "error", &Error{f.Class.String(), f.Code, f.Message, f.RetryAfter.Seconds()}
		if want.Error != nil {
			got.Error.Code, got.Error.Message = ifSet(want.Error.Code, f.Code), ifSet(want.Error.Message, f.Message)
			if f.Class == llm.DailyQuota {
				got.Error.RetryAfter = want.Error.RetryAfter // it runs to the provider's reset, by the clock
			}
		}
	}
	return got
}

func ifSet[T comparable](want, got T) (zero T) {
	if want == zero {
		return zero
	}
	return got
}
