package pipeline

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/upstream"
)

const countTime = 10 * time.Second

// count asks the first target only, since another model's count would be no better
// than the estimate that stands in. Providers do not charge for it.
func (r *Run) count(ctx context.Context, mayCall bool) {
	target := r.FirstTarget()
	s := &step{Target: target, endpoint: r.p.Fleet.Endpoint(target.Model), level: routerv1.Level_LEVEL_NORMAL}
	result := &r.result
	result.Level, result.Target = s.level, target
	if parked, _ := s.endpoint.Parked(); mayCall && parked == 0 && !s.endpoint.Breaker.Open() && r.askCount(ctx, s) {
		result.Relayed = r.exchange.Relays()
		return
	}
	result.Reply, result.Estimated = llm.Reply{Outcome: llm.Outcome{Usage: llm.Usage{Input: r.prompt.Likely()}}}, true
}

func (r *Run) askCount(ctx context.Context, s *step) bool {
	var failure *upstream.Failure
	if r.exchange, failure = s.endpoint.Prepare(ctx, &r.verdict, 0); failure != nil {
		return false
	}
	if r.result.Dropped, failure = r.exchange.Encode(upstream.Options{}); failure != nil {
		return false
	}
	began := time.Now()
	if failure = r.exchange.Send(ctx, min(countTime, time.Until(r.deadline))); failure == nil {
		failure = r.exchange.Read(&r.result.Reply, r.Memory)
	}
	row := r.newRow(s)
	row.Latency, row.Outcome = durationpb.New(time.Since(began)), tokensv1.Outcome_OUTCOME_ANSWERED
	if failure != nil {
		row.Outcome, row.Failure = tokensv1.Outcome_OUTCOME_FAILED, failure.Class.String()
		if failed := r.unlessCallersFault(s.failed(failure)); failed != nil {
			r.note(*failed)
		}
	}
	r.p.Book.Record(r.exchange.Model(), row)
	r.observe(ctx, row, nil)
	return failure == nil
}
