package pipeline_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
)

func geminiLimit(quotaID string) behaviour {
	return fails(http.StatusTooManyRequests, fmt.Sprintf(`{"error":{"code":429,"message":"You exceeded your current quota.","status":"RESOURCE_EXHAUSTED","details":[
		{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":%q}]},
		{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"3s"}]}}`, quotaID))
}

var geminiAnswers = says(`{"candidates":[{"content":{"parts":[{"text":"fine"}]},"finishReason":"STOP"}]}`)

// together starts the requests in order, and returns when all have ended.
func (r *rig) together(ctx context.Context, requests ...[]option) []*outcome {
	outcomes := make([]*outcome, len(requests))
	var all sync.WaitGroup
	for i, options := range requests {
		all.Go(func() { outcomes[i] = r.ask(ctx, options...) })
		synctest.Wait()
	}
	all.Wait()
	return outcomes
}

func TestProvidersLimits(t *testing.T) {
	onFakeClock(t, "a minute's quota is waited out", func(t *testing.T) {
		r := newRig(t, "", "kind: gemini", "")
		r.a.next(geminiLimit("GenerateRequestsPerMinutePerProjectPerModel"), geminiAnswers)
		o := r.ask(t.Context())
		if r.want(o, retry, 2, 0); o.took < 3*time.Second || o.took > 4*time.Second {
			t.Errorf("it took %v", o.took)
		}
	})
	onFakeClock(t, "a day's quota parks the model until midnight in California", func(t *testing.T) {
		r := newRig(t, "", "kind: gemini", "")
		r.a.next(geminiLimit("GenerateRequestsPerDayPerProjectPerModel"), geminiAnswers)
		r.want(r.ask(t.Context()), backup, 1, 1)
		time.Sleep(8*time.Hour - time.Minute) // the fake clock starts at midnight UTC, in winter
		r.want(r.ask(t.Context()), backup, 1, 2)
		time.Sleep(2 * time.Minute)
		r.want(r.ask(t.Context()), normal, 2, 2)
	})
	onFakeClock(t, "a provider's own fallback comes before the next provider", func(t *testing.T) {
		r := newRig(t, "", "kind: gemini, fallback_models: [lite]", "")
		r.a.next(geminiLimit("GenerateRequestsPerDayPerProjectPerModel"), geminiAnswers)
		o := r.ask(t.Context())
		if r.want(o, backup, 2, 0); o.Target.Name != "lite" {
			t.Errorf("%s answered", o.Target.Name)
		}
	})
	onFakeClock(t, "a long hint is passed on, as a 429", func(t *testing.T) {
		r := newRig(t, "", "")
		r.a.next(fails(http.StatusTooManyRequests, `{}`, "Retry-After", "48"))
		o := r.ask(t.Context())
		if r.want(o, canned, 1); o.Err.Code != llm.CodeRateLimited || o.Err.RetryAfter != 48*time.Second {
			t.Errorf("the error is %+v", o.Err)
		}
		r.want(r.ask(t.Context()), canned, 1)
		time.Sleep(48 * time.Second)
		r.want(r.ask(t.Context()), normal, 2)
	})
}

func TestQueues(t *testing.T) {
	onFakeClock(t, "of 15, two run and ten wait in order, and three are refused at once", func(t *testing.T) {
		r := newRig(t, "", "concurrency: 2, queue: 10")
		r.a.always(takes(10 * time.Second))
		for i, o := range r.together(t.Context(), make([][]option, 15)...) {
			if i < 12 && (o.Level != normal || o.took != time.Duration(i/2+1)*10*time.Second) {
				t.Errorf("request %d: %v after %v", i, o.Level, o.took)
			} else if i >= 12 && (o.Err == nil || o.Err.Code != llm.CodeRateLimited || o.Err.RetryAfter == 0 || o.took != 0) {
				t.Errorf("request %d: %+v after %v", i, o.Err, o.took)
			}
		}
	})
	onFakeClock(t, "nobody waits past the deadline, and queueing opens no breaker", func(t *testing.T) {
		r := newRig(t, "degradation: {deadline: 25}", "concurrency: 1, circuit_breaker: {failure_threshold: 1}")
		r.a.always(takes(11 * time.Second))
		for i, o := range r.together(t.Context(), make([][]option, 6)...) {
			if o.took > 25*time.Second || (o.Level == normal) != (i < 2) {
				t.Errorf("request %d: %v after %v", i, o.Level, o.took)
			}
		}
		r.want(r.ask(t.Context()), normal)
	})
	onFakeClock(t, "severity goes first, then the key's priority", func(t *testing.T) {
		r := newRig(t, "", "concurrency: 1")
		r.a.always(takes(time.Second))
		favoured := func(c *pipeline.Call, _ *outcome) { c.Caller = &access.Principal{Name: "vip", Priority: 1} }
		var seconds []int
		for _, o := range r.together(t.Context(), nil, nil, []option{favoured}, []option{critical}) {
			seconds = append(seconds, int(o.took.Seconds()))
		}
		if !slices.Equal(seconds, []int{1, 4, 3, 2}) {
			t.Errorf("they ended after %v seconds", seconds)
		}
	})
	onFakeClock(t, "with a fallback, a request waits only for a slot within five seconds", func(t *testing.T) {
		r := newRig(t, "", "rpm: 1", "")
		r.ask(t.Context())
		o := r.ask(t.Context())
		if r.want(o, backup, 1, 1); o.took != 0 {
			t.Errorf("it waited %v", o.took)
		}
		time.Sleep(56 * time.Second)
		o = r.ask(t.Context())
		if r.want(o, normal, 2, 1); o.took != 4*time.Second {
			t.Errorf("it waited %v", o.took)
		}
	})
	onFakeClock(t, "when the fallback fails, it waits after all", func(t *testing.T) {
		r := newRig(t, "", "rpm: 1", "")
		r.ask(t.Context())
		r.b.always(broken)
		r.want(r.ask(t.Context()), normal, 2, 1)
	})
	onFakeClock(t, "a stream that is canceled halfway gives its slot back", func(t *testing.T) {
		r := newRig(t, "", "concurrency: 1, queue: 0")
		r.a.next(streams(time.Second, "one. ", "two. ", "three."))
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		r.ask(ctx, streamed, func(_ *pipeline.Call, o *outcome) { o.onFrames = func(string) { cancel() } })
		r.want(r.ask(t.Context()), normal, 2)
	})
	onFakeClock(t, "a key is held to its own rate", func(t *testing.T) {
		r := newRig(t, "", "")
		limited := func(c *pipeline.Call, _ *outcome) { c.Caller = &access.Principal{Name: "ci", RPM: 2} }
		r.ask(t.Context(), limited)
		r.ask(t.Context(), limited)
		if o := r.ask(t.Context(), limited); o.Err == nil || o.Err.Code != llm.CodeRateLimited || o.Err.RetryAfter != time.Minute {
			t.Errorf("the error is %+v", o.Err)
		}
		r.want(r.ask(t.Context()), normal, 3)
	})
}
