package pipeline

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/admit"
)

const scope = "signalbox"

// metrics are labelled only by the configuration's names and by fixed words.
type metrics struct {
	input, output, calls, failures   metric.Int64Counter
	requests, refusals, peerFailures metric.Int64Counter
	cost, degradedTime               metric.Float64Counter
	latency                          metric.Float64Histogram
	gauges                           metric.Registration

	// Building a set of labels costs more than the measurement.
	byModel labelCache[modelLabels]
	// degradedAt is when the latest reply was given, in Unix nanoseconds, if that was degraded.
	degradedAt atomic.Int64
	peerTold   *admit.Limiter
}

func newMetrics(p *Pipeline) (*metrics, error) {
	meter := otel.Meter(scope)
	var errs []error
	counter := func(name, about string) metric.Int64Counter {
		c, err := meter.Int64Counter(name, metric.WithDescription(about))
		errs = append(errs, err)
		return c
	}
	m := &metrics{
		input:        counter("llm.tokens.input", "Input tokens, cached ones included."),
		output:       counter("llm.tokens.output", "Output tokens, reasoning included."),
		calls:        counter("llm.requests.total", "Calls to models."),
		failures:     counter("llm.requests.failed", "Calls to models that failed."),
		requests:     counter("signalbox.requests", "Requests, by their decision and the level at which they ended."),
		refusals:     counter("signalbox.refusals", "Requests refused for safety."),
		peerFailures: counter("signalbox.peer.failures", "Calls to the intent and scorer services that got no answer."),
		peerTold:     perMinute(1),
	}
	var costErr, timeErr, latencyErr, gaugeErr error
	m.cost, costErr = meter.Float64Counter("llm.cost.usd", metric.WithDescription("Cost in US dollars."))
	m.degradedTime, timeErr = meter.Float64Counter("signalbox.degraded.time", metric.WithUnit("s"),
		metric.WithDescription("Time from each reply at level 2 or above to the next reply, up to a minute."))
	m.latency, latencyErr = meter.Float64Histogram("llm.latency", metric.WithUnit("s"), metric.WithDescription("Duration of calls to models."),
		metric.WithExplicitBucketBoundaries(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 320))
	m.gauges, gaugeErr = observeFleet(meter, p)
	return m, errors.Join(append(errs, costErr, timeErr, latencyErr, gaugeErr)...)
}

func observeFleet(meter metric.Meter, p *Pipeline) (metric.Registration, error) {
	open, openErr := meter.Int64ObservableGauge("signalbox.breaker.open", metric.WithDescription("1 while a model's breaker is open."))
	queued, queuedErr := meter.Int64ObservableGauge("signalbox.queue.length", metric.WithDescription("Requests waiting for a model or its server."))
	if err := errors.Join(openErr, queuedErr); err != nil {
		return nil, err
	}
	return meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		for e := range p.Current().Fleet.Endpoints {
			labels := metric.WithAttributes(modelLabels{e.Model.Provider.Name, e.Model.ID}.attributes()...)
			var isOpen int64
			if e.Breaker.Open() {
				isOpen = 1
			}
			o.ObserveInt64(open, isOpen, labels)
			o.ObserveInt64(queued, int64(e.Waiting()), labels)
		}
		return nil
	}, open, queued)
}

func (m *metrics) call(ctx context.Context, row *tokensv1.Attempt) {
	model := modelLabels{row.GetProvider(), row.GetModel()}
	labels := m.byModel.get(model)
	m.calls.Add(ctx, 1, labels.add...)
	m.input.Add(ctx, row.GetTokens().GetInput(), labels.add...)
	m.output.Add(ctx, row.GetTokens().GetOutput(), labels.add...)
	m.cost.Add(ctx, float64(row.GetCharge().GetCostNanoUsd())/1e9, labels.add...)
	m.latency.Record(ctx, row.GetLatency().AsDuration().Seconds(), labels.record...)
	if row.GetOutcome() == tokensv1.Outcome_OUTCOME_FAILED {
		m.failures.Add(ctx, 1, metric.WithAttributes(append(model.attributes(), attribute.String("cause", row.GetFailure()))...))
	}
}

func (m *metrics) request(ctx context.Context, r *Run) {
	level := r.result.Level
	m.requests.Add(ctx, 1, r.p.byRequest.get(requestLabels{r.Intent(), r.Score(), r.verdict.LocalOnly(), r.FirstTarget().Model, level}).add...)
	degraded := level >= routerv1.Level_LEVEL_BACKUP && !r.result.Refused()
	if !degraded && m.degradedAt.Load() == 0 {
		return
	}
	var mark int64
	now := time.Now()
	if degraded {
		mark = now.UnixNano()
	}
	if since := m.degradedAt.Swap(mark); since != 0 {
		m.degradedTime.Add(ctx, min(max(now.Sub(time.Unix(0, since)), 0), time.Minute).Seconds())
	}
}

func (m *metrics) refusal(ctx context.Context, by refuser) {
	m.refusals.Add(ctx, 1, metric.WithAttributes(attribute.String("by", string(by))))
}

// peerFailure reports whether the failure is also worth a line in the log.
func (m *metrics) peerFailure(ctx context.Context, peer string) bool {
	m.peerFailures.Add(ctx, 1, metric.WithAttributes(attribute.String("service", peer)))
	return within(ctx, m.peerTold)
}

type modelLabels struct{ provider, model string }

func (l modelLabels) attributes() []attribute.KeyValue {
	return []attribute.KeyValue{attribute.String("provider", l.provider), attribute.String("model", l.model)}
}

type requestLabels struct {
	intent    intentv1.Intent
	score     int
	localOnly bool
	first     *config.Model
	level     routerv1.Level
}

func (l requestLabels) attributes() []attribute.KeyValue {
	level := "none" // the caller's fault, or the caller left
	if l.level != routerv1.Level_LEVEL_UNSPECIFIED {
		level = strconv.Itoa(LevelNumber(l.level))
	}
	return append(modelLabels{l.first.Provider.Name, l.first.ID}.attributes(), attribute.String("intent", l.intent.String()),
		attribute.Int("complexity", l.score), attribute.Bool("local_only", l.localOnly), attribute.String("level", level))
}

// LevelNumber returns a level as people count them, from 0 to 4.
func LevelNumber(level routerv1.Level) int { return int(level - routerv1.Level_LEVEL_NORMAL) }

type labeller interface {
	comparable
	attributes() []attribute.KeyValue
}

type labelOptions struct {
	add    []metric.AddOption
	record []metric.RecordOption
}

type labelCache[K labeller] struct {
	mu      sync.RWMutex
	options map[K]labelOptions
}

func (c *labelCache[K]) get(key K) labelOptions {
	c.mu.RLock()
	options, ok := c.options[key]
	c.mu.RUnlock()
	if ok {
		return options
	}
	set := metric.WithAttributes(key.attributes()...)
	options = labelOptions{[]metric.AddOption{set}, []metric.RecordOption{set}}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.options == nil {
		c.options = make(map[K]labelOptions)
	}
	c.options[key] = options
	return options
}
