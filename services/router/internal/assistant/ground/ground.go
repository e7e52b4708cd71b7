// Package ground has questions answered with the help of the team's knowledge.
//
// Passages go to the pipeline as quotes, apart from the request. So they are never
// taken for the user's words, and it is the privacy verdict that keeps a private one
// from a cloud. When knowledge is down, the question is answered without passages
// after a short wait.
package ground

import (
	"context"
	"slices"
	"strings"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

// An Asker is safe for concurrent use.
type Asker struct {
	Pipeline  *pipeline.Pipeline
	Knowledge Searcher
}

// A Question is a call whose request ends with a user's message.
type Question struct {
	pipeline.Call
	// Query is what to search for. Empty searches for nothing.
	Query string
	// Stream, if set, is given the answer's text as it arrives, with all that is known of
	// the answer from the start. An error of its own ends the call.
	Stream func(answer *Answer, text string) error
}

// An Answer is a model's, or a notice in its place.
type Answer struct {
	RequestID string
	Decision  *routerv1.Decision
	// Result has no content.
	Result pipeline.Result
	// Text is the model's whole answer or, unless Answered, the notice.
	Text string
	// Sources are the passages that the model was given or, when none answered, all that
	// were found. A refusal has none.
	Sources []*routerv1.Source
	// LocalOnly means that the request had to stay local or that a source must, so the
	// answer must too.
	LocalOnly bool
}

// Answered reports whether the text is a model's.
func (a *Answer) Answered() bool { return a.Result.Notice == "" }

// Message returns a message that is one text, and is in no caller's list.
func Message(role llm.Role, text string) llm.Message {
	return llm.Message{Role: role, Index: -1, Parts: []llm.Part{{Text: jsondoc.Quote(text)}}}
}

// Ask fails only by the caller's fault, or when a stream breaks off. That no model
// answers is no failure.
func (a *Asker) Ask(ctx context.Context, q Question) (*Answer, *llm.Error) {
	call, req := q.Call, *q.Request
	call.Request, req.Stream = &req, q.Stream != nil
	found := a.search(ctx, call.Caller, q.Query)
	call.Quotes, call.Lookups = quotes(found.GetPassages()), found.GetModelUsage().GetCalls()
	if len(call.Quotes) > 0 {
		req.Messages = slices.Concat([]llm.Message{Message(llm.System, citing)}, req.Messages)
	}
	run, err := a.Pipeline.Decide(ctx, call)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	w := &writer{run: run, passages: found.GetPassages(), stream: q.Stream}
	result := run.Answer(ctx, w)
	if result.Err != nil && result.Notice == "" {
		return nil, result.Err
	}
	w.describe(result)
	if w.answer.Text = result.Notice; w.answer.Answered() {
		w.text.WriteString(TextOf(result.Reply.Pieces))
		w.answer.Text = w.text.String()
	}
	return &w.answer, nil
}

// TextOf returns the text of an answer, without its reasoning.
func TextOf(pieces []llm.Piece) string {
	var text strings.Builder
	for i := range pieces {
		if pieces[i].Kind == llm.PieceText {
			text.Write(pieces[i].Text)
		}
	}
	return strings.ToValidUTF8(text.String(), "\uFFFD")
}
