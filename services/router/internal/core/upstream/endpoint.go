package upstream

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/ollama"
	"github.com/signalbox-router/signalbox/services/router/internal/core/admit"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/plan"
)

// An Endpoint is one model, with its breaker and limits. It is safe for concurrent use.
type Endpoint struct {
	Model *config.Model
	*health

	server  *server
	limiter *admit.Limiter
}

// health is what calls have shown of a model. It lasts through reloads.
type health struct {
	Breaker *admit.Breaker
	parked  atomic.Pointer[parking]
	fault   atomic.Pointer[Failure]
	latency atomic.Int64
}

type parking struct {
	until time.Time
	cause llm.Class
}

// addEndpoint takes over what the fleet before, if any, knew of the model.
func (f *Fleet) addEndpoint(m *config.Model, before *Fleet) {
	s := f.servers[m.Provider]
	limits := admit.Limits{RPM: m.RPM, TPM: m.TPM, Concurrency: m.Concurrency, Queue: *m.Queue}
	if s.gpu != nil {
		limits.Concurrency = 0
	}
	f.endpoints.Store(m, &Endpoint{
		Model: m, health: before.healthOf(m), server: s, limiter: f.tuned(modelName{m.Provider.Name, m.ID}, limits),
	})
}

// Traits says what the model can do: by the file's word, else by Ollama's, and
// else it is given the benefit of the doubt, since its refusal also moves a request on.
func (e *Endpoint) Traits() plan.Traits {
	return traitsOf(e.Model, e.server.codec.Wire(), e.server.inventory())
}

func traitsOf(m *config.Model, wire llm.Wire, inventory *ollama.Inventory) plan.Traits {
	traits := plan.Traits{Local: m.Local, Window: m.ContextWindow, Tools: true, Images: true, Wire: wire}
	if inventory != nil {
		traits.Window = inventory.Window(m)
		installed, _ := inventory.Model(m.ID)
		traits.Local = traits.Local && !installed.Remote
		if installed.CapabilitiesKnown {
			traits.Tools, traits.Images = installed.Tools, installed.Vision
		}
	}
	if m.Tools != nil {
		traits.Tools = *m.Tools
	}
	if m.Images != nil {
		traits.Images = *m.Images
	}
	return traits
}

// Succeed closes the breaker after a call that took this long.
func (e *Endpoint) Succeed(took time.Duration) {
	e.Breaker.Succeed()
	// A sample lost to a race does an average no harm.
	average := cmp.Or(e.Latency(), took)
	e.latency.Store(int64(average + (took-average)/8))
}

// Latency returns a moving average over the answers; zero before the first.
func (e *Endpoint) Latency() time.Duration { return time.Duration(e.latency.Load()) }

// Fail counts a failure of the provider's against the breaker.
func (e *Endpoint) Fail(f *Failure) {
	// The provider's words may quote one caller's prompt, and this is shown to others.
	e.fault.Store(&Failure{Failure: llm.Failure{Class: f.Class, Status: f.Status}, Unreachable: f.Unreachable})
	e.Breaker.Fail(f.Unreachable)
}

// LastFault returns the latest failure that counted against the breaker, or nil.
func (e *Endpoint) LastFault() *Failure { return e.fault.Load() }

// Park keeps calls from the model for as long as its provider has said not to call.
func (e *Endpoint) Park(d time.Duration, cause llm.Class) {
	if left, _ := e.Parked(); d > left {
		e.parked.Store(&parking{time.Now().Add(d), cause})
	}
}

// Parked returns how much longer the model is parked, and why.
func (e *Endpoint) Parked() (time.Duration, llm.Class) {
	if p := e.parked.Load(); p != nil {
		return max(time.Until(p.until), 0), p.cause
	}
	return 0, 0
}

// SharesQueue reports whether waiting for one model is waiting for the other.
func (e *Endpoint) SharesQueue(other *Endpoint) bool {
	return e.server.gpu != nil && e.server == other.server && e.limiter == nil
}

// Waiting returns the number of calls queued for the model or its server.
func (e *Endpoint) Waiting() int { return e.limiter.Waiting() + e.server.gpu.Waiting() }

// A Slot is a call's share of a model's rates and of its server.
type Slot struct{ model, server admit.Slot }

// Acquire waits for a slot as [admit.Limiter.Acquire] does.
func (e *Endpoint) Acquire(ctx context.Context, rank admit.Rank, tokens int, patience time.Duration) (slot Slot, err error) {
	began := time.Now()
	if slot.model, err = e.limiter.Acquire(ctx, rank, tokens, patience); err != nil {
		return Slot{}, err
	}
	if slot.server, err = e.server.gpu.Acquire(ctx, rank, 0, patience-time.Since(began)); err != nil {
		slot.model.Refund()
		return Slot{}, err
	}
	return slot, nil
}

// Release ends a call that was made, and used this many tokens.
func (s Slot) Release(tokens int) {
	s.server.Release(0)
	s.model.Release(tokens)
}

// Refund ends a call that was never made.
func (s Slot) Refund() {
	s.server.Refund()
	s.model.Refund()
}

// probe asks, at no cost in tokens, whether the model's server is up.
func (e *Endpoint) probe(ctx context.Context) bool {
	status, _, err := e.lookUp(ctx, maxErrorBytes)
	return err == nil && status < http.StatusInternalServerError
}

// lookUp makes the codec's probe, and returns the reply's status and the start of its body.
func (e *Endpoint) lookUp(ctx context.Context, most int64) (status int, body []byte, err error) {
	s := e.server
	ctx, cancel := context.WithTimeout(ctx, 2*s.provider.Timeouts.Connect.Std())
	defer cancel()
	req := &http.Request{Method: http.MethodGet, URL: s.url(s.codec.ProbePath(e.Model.ID), ""), Header: s.header}
	resp, err := s.transport.RoundTrip(req.WithContext(ctx))
	if err != nil {
		return 0, nil, err
	}
	defer resp.Body.Close()
	body, _ = io.ReadAll(io.LimitReader(resp.Body, most)) // one that breaks off leaves the status to go by
	return resp.StatusCode, body, nil
}
