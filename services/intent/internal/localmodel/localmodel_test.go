package localmodel

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/ollama"
)

// coldServer answers only once its model has been loaded, which takes a while.
type coldServer struct {
	loadTime time.Duration
	loaded   atomic.Bool
	loads    atomic.Int64
}

func (s *coldServer) Ask(ctx context.Context, _ *config.Model, _, _ string, _ ollama.AskOptions) (ollama.Answer, error) {
	if !s.loaded.Load() {
		<-ctx.Done()
		return ollama.Answer{Sent: true}, ctx.Err()
	}
	return ollama.Answer{Text: `"SCALE"`, InputTokens: 150, OutputTokens: 4, Sent: true}, nil
}

func (s *coldServer) Load(ctx context.Context, _ *config.Model, _ time.Duration) error {
	s.loads.Add(1)
	select {
	case <-ctx.Done():
	case <-time.After(s.loadTime):
		s.loaded.Store(true)
	}
	return ctx.Err()
}

func newAdviser(t *testing.T, s Server) *Adviser {
	provider := &config.Provider{Name: "ollama", CircuitBreaker: config.Breaker{FailureThreshold: 3, RecoveryTimeout: config.Duration(time.Minute)}}
	a := New(s, &config.Model{Provider: provider, ID: "tiny", Settings: config.Settings{Concurrency: 2}}, slog.New(slog.DiscardHandler))
	t.Cleanup(a.Close)
	return a
}

func TestAColdModelCostsTheLimitAndIsLoaded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, start := newAdviser(t, &coldServer{loadTime: time.Second}), time.Now()
		intent, call := a.Ask(t.Context(), "more")
		if intent != 0 || time.Since(start) != Limit || !call.GetFailed() || call.GetInputTokens() == 0 {
			t.Errorf("Ask() = %v, %v after %v; want a failed, estimated call at the limit", intent, call, time.Since(start))
		}
		time.Sleep(2 * time.Second)
		if intent, call = a.Ask(t.Context(), "more"); intent != intentv1.Intent_SCALE || call.GetFailed() || call.GetInputTokens() != 150 {
			t.Errorf("once loaded, Ask() = %v, %v", intent, call)
		}
	})
}

func TestAModelThatKeepsFailingIsRested(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &coldServer{loadTime: time.Hour}
		a := newAdviser(t, server)
		for i := range 5 {
			if _, call := a.Ask(t.Context(), "more"); (call != nil) != (i < 3) {
				t.Errorf("question %d made the call %v", i+1, call)
			}
		}
		time.Sleep(time.Minute)
		if _, call := a.Ask(t.Context(), "more"); call == nil || server.loads.Load() != 1 {
			t.Errorf("after the rest: call %v and %d loads, want a call and one load", call, server.loads.Load())
		}
	})
}

func TestImpatientCallersDoNotRestTheModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAdviser(t, &coldServer{})
		for i := range 5 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			if _, call := a.Ask(ctx, "more"); call == nil {
				t.Errorf("question %d was not asked", i+1)
			}
			cancel()
		}
	})
}

func TestQuestionsDoNotQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAdviser(t, &coldServer{loadTime: time.Hour})
		var calls atomic.Int64
		var wg sync.WaitGroup
		for range 10 {
			wg.Go(func() {
				if _, call := a.Ask(t.Context(), "more"); call != nil {
					calls.Add(1)
				}
			})
			synctest.Wait()
		}
		if wg.Wait(); calls.Load() != 2 {
			t.Errorf("%d calls, want the concurrency of 2", calls.Load())
		}
	})
}

func TestParseWantsExactlyOneIntent(t *testing.T) {
	for answer, want := range map[string]intentv1.Intent{
		`"CODE_REVIEW"`: intentv1.Intent_CODE_REVIEW, `{"intent": "scale"}`: intentv1.Intent_SCALE, "Query.\n": intentv1.Intent_QUERY,
		"RESTART or SCALE": 0, "INTENT_UNSPECIFIED": 0, "restarting": 0, "": 0,
	} {
		if got, err := parse(answer); got != want || (err != nil) != (want == 0) {
			t.Errorf("parse(%q) = %v, %v; want %v", answer, got, err, want)
		}
	}
}

func TestExcerptKeepsBothEndsAsText(t *testing.T) {
	got := excerpt("始" + strings.Repeat("中", 5000) + "終")
	if !utf8.ValidString(got) || len(got) > 2*excerptEnd+1 || !strings.HasPrefix(got, "始") || !strings.HasSuffix(got, "終") {
		t.Errorf("excerpt() = %q", got)
	}
}
