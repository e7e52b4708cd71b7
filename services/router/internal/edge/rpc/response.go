package rpc

import (
	"context"
	"slices"
	"strings"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
)

// opening is what is known once it is settled who answers.
func opening(run *pipeline.Run, result *pipeline.Result) *routerv1.GenerateResponse {
	return &routerv1.GenerateResponse{
		RequestId: run.ID, Decision: run.Decision(), Model: result.Target.Name, Level: result.Level, Cause: result.Cause,
		DroppedFields: result.Dropped, LoweredMaxTokens: int32(result.LoweredCap),
	}
}

func addPieces(resp *routerv1.GenerateResponse, pieces []llm.Piece) {
	var text, reasoning []byte
	var arguments [][]byte
	for i := range pieces {
		switch p := &pieces[i]; p.Kind {
		case llm.PieceText:
			text = append(text, p.Text...)
		case llm.PieceReasoning:
			reasoning = append(reasoning, p.Text...)
		case llm.PieceToolCall:
			at := slices.IndexFunc(resp.GetToolCalls(), func(c *routerv1.ToolCall) bool { return int(c.GetIndex()) == p.Index })
			if at < 0 {
				at, arguments = len(arguments), append(arguments, nil)
				resp.ToolCalls = append(resp.ToolCalls, &routerv1.ToolCall{Index: int32(p.Index), Id: valid(p.ID), Name: valid(p.Name)})
			}
			arguments[at] = append(arguments[at], p.Text...)
		}
	}
	resp.Text, resp.Reasoning = valid(text), valid(reasoning)
	for i, call := range resp.GetToolCalls() {
		call.Arguments = valid(arguments[i])
	}
}

// valid makes a provider's bytes fit for protobuf.
func valid[S string | []byte](s S) string { return strings.ToValidUTF8(string(s), "\uFFFD") }

func addEnding(resp *routerv1.GenerateResponse, result *pipeline.Result) {
	resp.Model, resp.Level, resp.Cause, resp.HandoffReceipt = result.Target.Name, result.Level, result.Cause, result.Receipt
	resp.FinishReason = routerv1.FinishReason(result.Reply.Finish) // they are numbered alike
	resp.Usage = usage(result)
	resp.Text += result.Notice
}

func usage(result *pipeline.Result) *routerv1.Usage {
	u := &result.Reply.Usage
	return &routerv1.Usage{
		InputTokens: int32(u.Input), OutputTokens: int32(u.Output), CachedTokens: int32(u.Cached),
		CacheWriteTokens: int32(u.CacheWrite), ReasoningTokens: int32(u.Reasoning), Estimated: result.Estimated,
	}
}

// A sink sends what arrives together as one message.
type sink struct {
	ctx  context.Context
	run  *pipeline.Run
	send func(*routerv1.GenerateResponse) error
	// next is the message being filled; nil before Begin.
	next   *routerv1.GenerateResponse
	pieces []llm.Piece
}

// Begin implements [pipeline.Sink].
func (s *sink) Begin(result *pipeline.Result) error {
	setHeaders(s.ctx, s.run, result)
	s.next = opening(s.run, result)
	return nil
}

// Frames implements [pipeline.Sink].
func (s *sink) Frames(frames []llm.Frame, _ bool) error {
	s.pieces = s.pieces[:0]
	for i := range frames {
		s.pieces = append(s.pieces, frames[i].Pieces...)
	}
	if len(s.pieces) == 0 {
		return nil
	}
	message := s.next
	addPieces(message, s.pieces)
	s.next = &routerv1.GenerateResponse{RequestId: message.GetRequestId(), Model: message.GetModel(), Level: message.GetLevel()}
	return s.send(message)
}

func (s *sink) end(result *pipeline.Result) error {
	if s.next == nil {
		_ = s.Begin(result)
	}
	if result.Err != nil && result.Notice == "" {
		return toStatus(s.ctx, result.Err)
	}
	addEnding(s.next, result)
	return s.send(s.next)
}
