// Package localmodel asks a small local model for a second opinion on an intent.
//
// A request never waits on it for more than [Limit], and a model that keeps missing
// that is left alone for a while. No failure is an error: there is then no opinion.
package localmodel

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/ollama"
)

const (
	// Limit is the longest that an opinion may take.
	Limit = 100 * time.Millisecond

	keepAlive = 30 * time.Minute
	loadLimit = 2 * time.Minute
	// bytesPerToken estimates what a call used when the server did not say.
	bytesPerToken = 4
)

// A Server is where the model runs. [ollama.Watcher] is one.
type Server interface {
	Ask(ctx context.Context, model *config.Model, system, user string, opts ollama.AskOptions) (ollama.Answer, error)
	Load(ctx context.Context, model *config.Model, keepAlive time.Duration) error
}

// An Adviser is safe for concurrent use.
type Adviser struct {
	server Server
	model  *config.Model
	log    *slog.Logger

	asking  atomic.Int64
	loading atomic.Bool
	life    context.Context
	end     context.CancelFunc
	loads   sync.WaitGroup

	mu        sync.Mutex
	failures  int
	restUntil time.Time
}

// New returns an adviser that has not yet called the server.
func New(server Server, model *config.Model, log *slog.Logger) *Adviser {
	a := &Adviser{server: server, model: model, log: log}
	a.life, a.end = context.WithCancel(context.Background())
	return a
}

// Close ends a load that is under way.
func (a *Adviser) Close() {
	a.mu.Lock()
	a.end()
	a.mu.Unlock()
	a.loads.Wait()
}

// Ask returns the model's opinion, which is unspecified when it gave none, and the
// call to account for, which is nil when none was made.
func (a *Adviser) Ask(ctx context.Context, text string) (intentv1.Intent, *intentv1.ModelCall) {
	// A call that had to queue on the server would be late anyway.
	asking := a.asking.Add(1)
	defer a.asking.Add(-1)
	if limit := int64(a.model.Concurrency); limit > 0 && asking > limit || a.resting() {
		return intentv1.Intent_INTENT_UNSPECIFIED, nil
	}
	limited, cancel := context.WithTimeout(ctx, Limit)
	defer cancel()
	start, question := time.Now(), excerpt(text)
	answer, err := a.server.Ask(limited, a.model, instructions, question,
		ollama.AskOptions{MaxTokens: maxTokens, Format: format, KeepAlive: keepAlive})

	var intent intentv1.Intent
	if err == nil {
		intent, err = parse(answer.Text)
	} else {
		answer.InputTokens = int64(len(instructions)+len(question)) / bytesPerToken
	}
	// A caller who hung up says nothing about the model.
	if ctx.Err() == nil {
		a.note(err)
	}
	if !answer.Sent {
		return intent, nil
	}
	return intent, &intentv1.ModelCall{
		Provider: a.model.Provider.Name, Model: a.model.ID, Latency: durationpb.New(time.Since(start)),
		InputTokens: answer.InputTokens, OutputTokens: answer.OutputTokens, Failed: err != nil,
	}
}

func (a *Adviser) resting() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return time.Now().Before(a.restUntil)
}

func (a *Adviser) note(err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err == nil {
		a.failures = 0
		return
	}
	if errors.Is(err, context.DeadlineExceeded) && a.life.Err() == nil && a.loading.CompareAndSwap(false, true) {
		a.loads.Go(a.load)
	}
	breaker := a.model.Provider.CircuitBreaker
	if a.failures++; a.failures >= breaker.FailureThreshold {
		a.restUntil = time.Now().Add(breaker.RecoveryTimeout.Std())
		a.log.Warn("the intent model keeps failing; the built-in classifier decides alone for now",
			"model", a.model.ID, "limit", Limit, "retry_in", breaker.RecoveryTimeout.Std(), "error", err)
	}
}

// load deals with the usual reason for a late answer: the model was not in memory.
func (a *Adviser) load() {
	defer a.loading.Store(false)
	ctx, cancel := context.WithTimeout(a.life, loadLimit)
	defer cancel()
	if err := a.server.Load(ctx, a.model, keepAlive); err != nil && a.life.Err() == nil {
		a.log.Warn("the intent model did not load", "model", a.model.ID, "error", err)
	}
}
