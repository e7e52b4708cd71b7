package pipeline

import (
	"context"
	"errors"
	"time"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/core/admit"
	"github.com/signalbox-router/signalbox/services/router/internal/core/canned"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
)

// Answer has the request answered, once. The sink is used only if it asks for a stream.
func (r *Run) Answer(ctx context.Context, sink Sink) *Result {
	ctx = r.inSpan(ctx)
	if r.result.Err = r.p.admitKey(ctx, r); r.result.Err != nil {
		return &r.result
	}
	r.sink, r.deadline = sink, r.started.Add(r.p.Config.Degradation.Deadline.Std())
	if callers, ok := ctx.Deadline(); ok {
		// A little is kept back, so that the caller hears why and not only that it is late.
		r.deadline = earliest(r.deadline, callers.Add(-min(time.Until(callers)/10, 200*time.Millisecond)))
	}
	chat := r.Request.Operation == llm.Chat
	switch forced := r.p.Desk.Forced(); {
	case r.Request.Operation == llm.Count:
		r.count(ctx, forced < routerv1.Level_LEVEL_CANNED)
		return &r.result
	case forced >= routerv1.Level_LEVEL_CANNED:
		r.result.Cause = "operator"
		r.degrade(ctx, canned.Notice{Scenario: canned.Paused}, forced == routerv1.Level_LEVEL_HUMAN)
	case r.injects:
		r.refuse(ctx, byInput)
	case chat && !r.p.moderator.up(ctx, r):
		r.checkerDown(ctx)
	case r.Yields:
		r.climbYielding(ctx)
	default:
		r.climb(ctx)
	}
	r.p.metrics.request(ctx, r)
	return &r.result
}

func earliest(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// A keyRate holds one key to its requests a minute.
type keyRate struct {
	rpm     int
	limiter *admit.Limiter
}

func (p *Edition) admitKey(ctx context.Context, r *Run) *llm.Error {
	key := r.Caller
	if key.RPM == 0 || r.Background {
		return nil
	}
	rate, ok := p.keyRates.Load(key.Name)
	if !ok || rate.(*keyRate).rpm != key.RPM {
		p.keyRates.CompareAndDelete(key.Name, rate)
		rate, _ = p.keyRates.LoadOrStore(key.Name, &keyRate{key.RPM, p.Fleet.Pool.Limiter("key "+key.Name, admit.Limits{RPM: key.RPM})})
	}
	slot, err := rate.(*keyRate).limiter.Acquire(ctx, admit.Rank{}, 0, 0)
	if busy, ok := errors.AsType[*admit.Busy](err); ok {
		refusal := llm.Errorf(llm.CodeRateLimited, "the key %q may make %d requests a minute", key.Name, key.RPM)
		refusal.RetryAfter = busy.RetryAfter
		return refusal
	}
	slot.Release(0)
	return nil
}
