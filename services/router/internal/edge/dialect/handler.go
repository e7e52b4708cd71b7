package dialect

import (
	"net/http"
	"time"

	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/server/capacity"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/header"
)

// A Gateway makes the handlers of the vendors' routes.
type Gateway struct {
	Guard    *access.Guard
	Gate     *capacity.Gate
	Pipeline *pipeline.Pipeline
}

// Handler serves a route of a vendor's, for callers who are let in. It writes the
// error that serve returns.
func (g Gateway) Handler(errors func(*http.Request) ErrorWriter, serve func(*Exchange) *llm.Error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x := newExchange(w, r, g.Gate)
		defer x.release()
		var refusal error
		var err *llm.Error
		if x.Caller, refusal = g.Guard.HTTP(r); refusal != nil {
			err = accessError(refusal)
		} else {
			err = serve(x)
		}
		if err != nil {
			x.fail(errors(r), err)
		}
	})
}

func accessError(refusal error) *llm.Error {
	err := &llm.Error{Code: llm.CodeUnavailable, Message: refusal.Error()}
	switch access.HTTPStatus(refusal) {
	case http.StatusUnauthorized:
		err.Code = llm.CodeUnauthenticated
	case http.StatusForbidden:
		err.Code = llm.CodeForbidden
	default:
		err.RetryAfter = time.Second
	}
	return err
}

// Endpoint serves a route that reaches a model.
func (g Gateway) Endpoint(e Endpoint) http.Handler {
	return g.Handler(func(*http.Request) ErrorWriter { return e }, func(x *Exchange) *llm.Error { return g.answer(x, e) })
}

func (g Gateway) answer(x *Exchange, e Endpoint) *llm.Error {
	body, err := x.Body()
	if err != nil {
		return err
	}
	h, req := x.Request.Header, &x.request
	if e.Read(body, h, req); x.doc.Err() != nil {
		return Invalid(x.doc.Err())
	}
	call := pipeline.Call{ID: x.id, Caller: x.Caller, Request: req, Memory: &x.claim}
	if err := header.Read(&call, h[header.Context], h[header.LocalOnly]); err != nil {
		return err
	}
	x.head = Head{Request: req, RequestID: x.id, Model: req.Model, Started: time.Now()}
	if len(req.Messages) == 0 { // Ollama's clients send this to have a model loaded
		e.WriteReply(&x.Encoder, &x.head, &llm.Reply{Outcome: llm.Outcome{Finish: llm.FinishStop, RawFinish: "load"}})
		x.Reply()
		return nil
	}
	run, err := g.Pipeline.Decide(x.Request.Context(), call)
	if err != nil {
		return err
	}
	defer run.Close()
	header.OfDecision(run, x.set)
	x.head.Model = run.FirstTarget().Model.ID
	if req.Stream {
		return x.stream(run, e.(Streamer).NewStream(&x.head))
	}
	result := run.Answer(x.Request.Context(), nil)
	x.describe(result)
	if result.Err != nil {
		return result.Err
	}
	if result.Estimated {
		x.set(header.Estimated, "true")
	}
	if result.Relayed {
		x.write(http.StatusOK, result.Reply.Raw)
		return nil
	}
	e.WriteReply(&x.Encoder, &x.head, &result.Reply)
	x.Reply()
	return nil
}

// describe says how the request was answered, in the headers and the head.
func (x *Exchange) describe(result *pipeline.Result) {
	header.OfResult(result, x.set)
	if result.Target.Model != nil {
		x.head.Model = result.Target.Model.ID
	}
	// An SDK that retried would climb the whole ladder again, or sleep until a budget resets.
	if err := result.Err; err != nil && (err.Code == llm.CodeUnavailable || result.Receipt != "" || err.RetryAfter > time.Minute) {
		x.set("X-Should-Retry", "false")
	}
}
