package pipeline

import (
	"cmp"
	"context"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/server/capacity"
	"github.com/signalbox-router/signalbox/services/router/internal/core/estimate"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
)

// An attempt is one call to a provider.
type attempt struct {
	*step
	admission
	run     *Run
	row     *tokensv1.Attempt
	dropped []string
	began   time.Time
	// hurried means that it got less time than the provider is due, so a timeout proves nothing.
	hurried bool

	exit   exit
	reply  llm.Reply
	output estimate.Tokens
	// committed means that the sink has begun, so no other target may answer.
	committed bool
	// abandoned means that the sink would take no more.
	abandoned bool
	settled   bool
	estimated bool
}

// attempt returns nil when the result is settled, whether or not by an answer.
func (r *Run) attempt(ctx context.Context, s *step) *setback {
	r.closeExchange()
	a := &attempt{step: s, run: r}
	if failed := a.admit(ctx); failed != nil {
		return r.unlessCallersFault(failed)
	}
	if r.Yields {
		defer r.watchQueue(s.endpoint)()
	}
	r.calls++
	r.rows = a.row.Number
	a.began = time.Now()
	a.exit.open(r)
	defer a.exit.close()
	// Even a panic must give back the slot and leave a row.
	defer a.settle(ctx, errInternal)

	failure := r.exchange.Send(ctx, a.timeout())
	if failure == nil && r.Request.Stream {
		failure = a.stream(ctx)
	} else if failure == nil {
		failure = a.whole(ctx)
	}
	if failure != nil && failure.Class == llm.Refused {
		a.exit.refusedBy = byProvider
	}
	a.settle(ctx, failure)
	return a.conclude(ctx, failure)
}

var errInternal = upstream.OwnFailure(llm.Unsupported, "")

// timeout leaves the later targets half of what remains.
func (a *attempt) timeout() time.Duration {
	r, timeouts := a.run, a.Model.Provider.Timeouts
	due, left := timeouts.Reply.Std(), r.deadline.Sub(a.began)
	if r.Request.Stream {
		due = timeouts.FirstToken.Std()
	}
	if !a.alone {
		left /= 2
	}
	a.hurried = left < min(due, r.p.Config.Degradation.Deadline.Std()/5)
	return min(due, left)
}

func (a *attempt) whole(ctx context.Context) *upstream.Failure {
	failure := a.run.exchange.Read(&a.reply, a.run.Memory)
	a.take(a.reply.Pieces)
	if failure != nil {
		return failure
	}
	return a.finish(ctx)
}

// take counts pieces in, and shows them to the safety exit.
func (a *attempt) take(pieces []llm.Piece) {
	for i := range pieces {
		a.output.AddText(pieces[i].Text)
		a.exit.write(&pieces[i])
	}
}

// finish judges an answer that the provider has completed.
func (a *attempt) finish(ctx context.Context) *upstream.Failure {
	switch reply := &a.reply; {
	case a.run.Request.Operation != llm.Chat:
	case reply.Finish == llm.FinishRefusal:
		a.exit.refusedBy = byProvider
	case !a.exit.content && reply.Finish != llm.FinishLength && reply.StopSequence == "":
		return upstream.OwnFailure(llm.Malformed, "its answer was empty")
	default:
		a.exit.finish(ctx)
	}
	return nil
}

// settle records the attempt and gives back what it held. Only the first call counts.
func (a *attempt) settle(ctx context.Context, failure *upstream.Failure) {
	if a.settled {
		return
	}
	a.settled = true
	r, usage := a.run, &a.reply.Usage
	// A call that was turned away, or never connected, was not billed.
	if a.estimated = !usage.Final; a.estimated && (failure == nil || failure.Status == 0 && !failure.Unreachable) {
		usage.Input = cmp.Or(usage.Input, r.prompt.Likely())
		usage.Output = max(usage.Output, a.output.Likely())
	}
	a.slot.Release(usage.Input + usage.Output)
	a.row.Outcome = tokensv1.Outcome_OUTCOME_ANSWERED
	switch {
	case a.exit.refusedBy != "":
		a.row.Outcome = tokensv1.Outcome_OUTCOME_REFUSED
		a.endpoint.Breaker.Succeed()
	case a.abandoned || failure == upstream.ErrNoMemory || failure != nil && ctx.Err() != nil:
		a.row.Outcome = tokensv1.Outcome_OUTCOME_CANCELED
		a.endpoint.Breaker.Abandon(a.ticket)
	case failure != nil:
		a.row.Outcome, a.row.Failure = tokensv1.Outcome_OUTCOME_FAILED, failure.Class.String()
		a.judge(ctx, failure)
		a.logFailure(failure)
	default:
		a.endpoint.Succeed(time.Since(a.began))
	}
	a.row.AnsweredBy, a.row.Tokens, a.row.Estimated = a.reply.Model, tokenCounts(usage), a.estimated
	a.hold.Settle(a.row)
	r.observe(ctx, a.row, a)
}

// logFailure leaves out the provider's own words, which may quote the prompt.
func (a *attempt) logFailure(f *upstream.Failure) {
	if !f.Class.AboutRequest() {
		a.run.p.Log.Warn("a model gave no answer", "request_id", a.run.ID, "target", a.Name,
			"cause", f.Class.String(), "status", f.Status, "unreachable", f.Unreachable, "why", f.Explain())
	}
}

// conclude settles the run's result, unless another target may still answer.
func (a *attempt) conclude(ctx context.Context, failure *upstream.Failure) *setback {
	r := a.run
	switch {
	case a.abandoned:
		r.callerLeft()
	case a.exit.refusedBy != "":
		a.describe()
		r.refuse(ctx, a.exit.refusedBy)
	case a.exit.unchecked:
		r.checkerDown(ctx)
	case failure == nil:
		a.describe()
	case failure == upstream.ErrNoMemory:
		r.result.Err = &llm.Error{Code: llm.CodeUnavailable, Message: failure.Message, RetryAfter: capacity.RetryAfter}
	case !a.committed:
		return r.unlessCallersFault(a.failed(failure))
	default:
		r.note(*a.failed(failure))
		r.result.Err = llm.Errorf(llm.CodeUnavailable, "the answer is incomplete: %s broke off (%s); send the request again. Request id: %s",
			a.Name, failure.Explain(), r.ID)
	}
	return nil
}

// describe makes the attempt the run's result.
func (a *attempt) describe() {
	result, req := &a.run.result, a.run.Request
	result.Level, result.Target, result.Dropped = a.level, a.Target, a.dropped
	result.Reply, result.Relayed, result.Estimated = a.reply, a.run.exchange.Relays(), a.estimated
	if a.hold.Lowered || a.MaxTokens < req.MaxTokens {
		result.LoweredCap = a.MaxTokens
	}
}

// unlessCallersFault ends the run on a request that every target would reject alike.
func (r *Run) unlessCallersFault(failed *setback) *setback {
	f := failed.failure
	if f == nil || f.Class != llm.BadRequest || f.StaleThinking {
		return failed
	}
	r.note(*failed)
	r.result.Err = rejection(failed, llm.CodeInvalid)
	return nil
}

func rejection(b *setback, code llm.Code) *llm.Error {
	return &llm.Error{Code: code, Param: b.failure.Param, Message: b.Target + " cannot take the request: " + b.failure.Message}
}
