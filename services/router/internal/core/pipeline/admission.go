package pipeline

import (
	"context"
	"time"

	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/services/router/internal/core/account"
	"github.com/signalbox-router/signalbox/services/router/internal/core/admit"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
)

// An admission is all that a call needs before it may be sent.
type admission struct {
	slot   upstream.Slot
	ticket admit.Ticket
	hold   *account.Hold
}

// admit takes a slot, the breaker's leave and a reservation, or none of them, and
// readies r.exchange. Cheap refusals come first, so that a model that is down costs
// no place in a queue.
func (a *attempt) admit(ctx context.Context) *setback {
	r, e := a.run, a.endpoint
	if wait := e.Breaker.Wait(); wait > 0 {
		return a.breakerOpen(wait)
	}
	if left, class := e.Parked(); left > 0 {
		if class != llm.RateLimited || left > min(a.hintPatience(), time.Until(r.deadline)) || !background.Pause(ctx, left, nil) {
			return a.setback(a.trouble(class), class.String(), left)
		}
	}
	patience := time.Until(r.deadline)
	if !a.last {
		patience = min(patience/2, shortWait)
	}
	r.fit(a.Model)
	var err error
	if a.slot, err = e.Acquire(ctx, r.rank(), r.prompt.Likely(), patience); err != nil {
		return a.notAdmitted(err)
	}
	var wait time.Duration
	if a.ticket, wait = e.Breaker.Allow(); wait > 0 {
		a.slot.Refund()
		return a.breakerOpen(wait)
	}
	failed := a.prepare(ctx)
	if failed != nil {
		a.slot.Refund()
		a.judge(ctx, failed.failure)
		if a.hold != nil {
			a.hold.Cancel()
		}
	}
	return failed
}

// prepare comes after the queue, so that what is known of an Ollama's models is fresh.
func (a *attempt) prepare(ctx context.Context) *setback {
	r, req := a.run, a.run.Request
	var failure *upstream.Failure
	if r.exchange, failure = a.endpoint.Prepare(ctx, &r.sent, r.prompt.High()); failure != nil {
		return a.failed(failure)
	}
	outputCap := req.MaxTokens
	if most := a.Model.MaxOutput; most > 0 {
		outputCap = min(outputCap, most)
	}
	a.row = r.newRow(a.step)
	var err error
	a.hold, err = r.p.Book.Reserve(ctx, account.Ask{
		Model: r.exchange.Model(), KeyBudget: r.Caller.Budget, Input: r.prompt.High(), MaxOutput: outputCap, N: req.Choices, Row: a.row,
	})
	if err != nil {
		return a.notAdmitted(err)
	}
	a.MaxTokens = a.hold.MaxOutput
	if a.dropped, failure = r.exchange.Encode(a.Options); failure != nil {
		return a.failed(failure)
	}
	return nil
}

// judge tells the endpoint what a step without an answer showed of its health.
// A missing list of models shows nothing: only local-only requests need one.
func (a *attempt) judge(ctx context.Context, f *upstream.Failure) {
	e := a.endpoint
	if f != nil && f.Class.ProvidersFault() && !f.NoList && ctx.Err() == nil && (f.Class != llm.TimedOut || !a.hurried) {
		e.Fail(f)
		return
	}
	e.Breaker.Abandon(a.ticket)
	switch {
	case f == nil:
	case f.Class == llm.RateLimited:
		e.Park(f.RetryAfter, f.Class)
	case f.Class == llm.DailyQuota || f.Class == llm.Billing:
		e.Park(max(f.RetryAfter, a.Model.Provider.CircuitBreaker.RecoveryTimeout.Std()), f.Class)
	}
}
