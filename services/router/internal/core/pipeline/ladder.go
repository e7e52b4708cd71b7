package pipeline

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/background"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/plan"
	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
)

const (
	// shortWait is how long a request waits for one target while another could answer.
	shortWait = 5 * time.Second
	// longestHint is the longest of a provider's hints that is waited out. Past it the
	// caller does better to be told.
	longestHint = 20 * time.Second
	// backoff is the middle of the pause before the one retry.
	backoff = 100 * time.Millisecond
)

// A step is one try of one target.
type step struct {
	plan.Target
	endpoint *upstream.Endpoint
	level    routerv1.Level
	// last means that no later target would be any quicker to admit the call.
	last bool
	// alone means that no later target needs a share of the deadline.
	alone bool
	upstream.Options
}

// climb tries the plan's targets in order, until the result is settled.
func (r *Run) climb(ctx context.Context) {
	var crowded *step
	for i, target := range r.plan.Targets {
		s := step{Target: target, endpoint: r.p.Fleet.Endpoint(target.Model), level: routerv1.Level_LEVEL_BACKUP}
		rest := r.plan.Targets[i+1:]
		s.alone = len(rest) == 0
		s.last = !slices.ContainsFunc(rest, func(t plan.Target) bool { return !s.endpoint.SharesQueue(r.p.Fleet.Endpoint(t.Model)) })
		if i == 0 {
			s.level = routerv1.Level_LEVEL_NORMAL
		}
		failed := r.try(ctx, s)
		if failed == nil {
			return
		}
		if failed.crowded && !s.last && crowded == nil {
			crowded = &s
		}
		if !r.mayGoOn() {
			break
		}
	}
	// The fallbacks that it left the queue for have failed, so now there is none.
	if crowded != nil && r.mayGoOn() {
		crowded.last, crowded.alone = true, true
		if r.try(ctx, *crowded) == nil {
			return
		}
	}
	r.giveUp(ctx)
}

func (r *Run) mayGoOn() bool {
	return r.calls < r.p.Config.Degradation.MaxAttempts && time.Now().Before(r.deadline)
}

// try makes an attempt, and the retry if one is due. It returns nil when the result is settled.
func (r *Run) try(ctx context.Context, s step) *setback {
	for {
		failed := r.attempt(ctx, &s)
		if failed == nil {
			return nil
		}
		if ctx.Err() != nil {
			r.callerLeft()
			return nil
		}
		if failed.failure != nil && failed.failure.StaleThinking && !s.DropThinking && r.mayGoOn() {
			s.DropThinking = true
			continue
		}
		r.note(*failed)
		pause, due := r.retryPause(&s, failed)
		if !due {
			return failed
		}
		if !background.Pause(ctx, pause, nil) {
			r.callerLeft()
			return nil
		}
		s.level, s.Cooler = routerv1.Level_LEVEL_RETRY, failed.failure.Class == llm.Malformed
	}
}

// retryPause says whether the first target gets its one retry, and after how long.
func (r *Run) retryPause(s *step, failed *setback) (pause time.Duration, due bool) {
	f := failed.failure
	if s.level != routerv1.Level_LEVEL_NORMAL || f == nil || !r.mayGoOn() || s.endpoint.Breaker.Wait() > 0 {
		return 0, false
	}
	switch f.Class {
	case llm.Unavailable, llm.Malformed, llm.RateLimited:
	case llm.TimedOut: // waiting as long again would use up the next target's time
		if !s.alone {
			return 0, false
		}
	default:
		return 0, false
	}
	pause = f.RetryAfter + backoff/2 + rand.N(backoff)
	return pause, f.RetryAfter <= s.hintPatience() && pause < time.Until(r.deadline)
}

// hintPatience is how long the step waits when the provider has said to.
func (s *step) hintPatience() time.Duration {
	if s.alone {
		return longestHint
	}
	return shortWait
}

func (r *Run) callerLeft() {
	r.result.Err = llm.Errorf(llm.CodeUnavailable, "the request was canceled, or its deadline passed")
}
