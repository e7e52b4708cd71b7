package pipeline

import (
	"context"
	"slices"
	"time"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/core/canned"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/plan"
)

const (
	// usualRetryAfter is the advice when nothing says how long a trouble will last.
	usualRetryAfter = 5 * time.Second
	// handoffTime bounds the wait for the store, which goes on even if the caller has left.
	handoffTime = 5 * time.Second
)

// giveUp ends a run whose targets have all been tried.
func (r *Run) giveUp(ctx context.Context) {
	if r.result.Err = r.misfit(); r.result.Err != nil {
		return
	}
	notice := canned.Notice{Scenario: canned.Limited}
	for _, b := range r.setbacks {
		notice.Causes = append(notice.Causes, b.Cause)
		if !b.Trouble.IsLimit() && b.Trouble != canned.CannotTake {
			notice.Scenario = canned.Unavailable
		}
	}
	r.degrade(ctx, notice, false)
}

// misfit is the caller's error when every target turned the request itself down.
func (r *Run) misfit() *llm.Error {
	if slices.ContainsFunc(r.setbacks, func(b setback) bool { return b.failure == nil || !b.failure.Class.AboutRequest() }) {
		return nil
	}
	window, overflow := 0, false
	for _, b := range r.setbacks {
		if b.failure.Class == llm.ContextOverflow {
			window, overflow = max(window, r.p.Fleet.Traits(b.Model).Window), true
		}
	}
	if overflow {
		return plan.Overflow(window)
	}
	return rejection(&r.setbacks[0], llm.CodeUnsupported)
}

func (r *Run) checkerDown(ctx context.Context) {
	if ctx.Err() != nil {
		r.callerLeft()
		return
	}
	r.result.Cause = "checker_down"
	r.degrade(ctx, canned.Notice{Scenario: canned.Paused, CheckerDown: true}, false)
}

// refuse ends the run with a refusal, which no other target is asked to get around.
func (r *Run) refuse(ctx context.Context, by refuser) {
	result := &r.result
	r.p.Log.Info("a request was refused for safety", "request_id", r.ID, "key", r.Caller.Name, "by", string(by))
	r.p.metrics.refusal(ctx, by)
	r.p.alarms.refusal(ctx)
	result.Cause = "refusal"
	r.degrade(ctx, canned.Notice{Scenario: canned.Refused}, false)
	result.Err, result.Relayed = nil, false
	result.Reply = llm.Reply{
		Pieces:  []llm.Piece{{Kind: llm.PieceRefusal, Text: []byte(result.Notice)}},
		Outcome: llm.Outcome{ID: result.Reply.ID, Finish: llm.FinishRefusal, Usage: result.Reply.Usage},
	}
}

// degrade ends the run at level 3, or at level 4 if it is critical or toPerson is set.
func (r *Run) degrade(ctx context.Context, notice canned.Notice, toPerson bool) {
	result := &r.result
	code := llm.CodeUnavailable
	if notice.Scenario == canned.Limited {
		code = llm.CodeRateLimited
	}
	result.Level = routerv1.Level_LEVEL_CANNED
	if r.Request.Operation == llm.Chat && !r.Background && (toPerson || r.critical()) {
		r.handOff(ctx, &notice)
	}
	notice.Language = canned.LanguageOf(r.excerpt)
	notice.Key, notice.RequestID, notice.LocalOnly = r.Caller.Name, r.ID, r.verdict.LocalOnly()
	result.Notice = canned.Text(&r.p.Config.Degradation, &notice)
	result.Err = &llm.Error{Code: code, Message: result.Notice, RetryAfter: r.retryAfter()}
}

func (r *Run) handOff(ctx context.Context, notice *canned.Notice) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), handoffTime)
	defer cancel()
	receipt, err := r.p.Desk.HandOff(ctx, Handoff{
		RequestID: r.ID, Key: r.Caller.Name, Text: r.excerpt, LocalOnly: r.verdict.LocalOnly(),
		Intent: r.Intent(), Score: r.Score(), Critical: r.critical(), Refused: notice.Scenario == canned.Refused, Cause: r.result.Cause,
	})
	if err != nil {
		r.p.Log.Error("a request could not be handed to a person", "request_id", r.ID, "error", err)
		r.p.alarms.lastResort(ctx, r.ID)
		notice.Scenario = canned.LastResort
		return
	}
	notice.Scenario, notice.Receipt = canned.Handoff, receipt
	r.result.Level, r.result.Receipt = routerv1.Level_LEVEL_HUMAN, receipt
}

// retryAfter is when the first of the targets has said that it will be ready.
func (r *Run) retryAfter() (soonest time.Duration) {
	for _, b := range r.setbacks {
		if b.retryAfter > 0 && (soonest == 0 || b.retryAfter < soonest) {
			soonest = b.retryAfter
		}
	}
	// A passing fault does not last as long as another target's spent budget.
	passing := slices.ContainsFunc(r.setbacks, func(b setback) bool { return b.retryAfter == 0 && b.Trouble != canned.CannotTake })
	if soonest == 0 || passing && soonest > 2*time.Minute {
		return usualRetryAfter
	}
	return soonest
}
