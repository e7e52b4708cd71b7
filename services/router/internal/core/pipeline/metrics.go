package pipeline

import (
	"context"
	"errors"
	"strconv"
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
	models                                     modelMeters
	requests, failures, refusals, peerFailures metric.Int64Counter
	degradedTime                               metric.Float64Counter
	gauges                                     metric.Registration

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
		failures:     counter("llm.requests.failed", "Calls to models that failed."),
		requests:     counter("signalbox.requests", "Requests, by their decision and the level at which they ended."),
		refusals:     counter("signalbox.refusals", "Requests refused for safety."),
		peerFailures: counter("signalbox.peer.failures", "Calls to the intent and scorer services that got no answer."),
		peerTold:     perMinute(1),
	}
	var timeErr, gaugeErr error
	m.degradedTime, timeErr = meter.Float64Counter("signalbox.degraded.time", metric.WithUnit("s"),
		metric.WithDescription("Time from each reply at level 2 or above to the next reply, up to a minute."))
	m.gauges, gaugeErr = observeFleet(meter, p)
	return m, errors.Join(append(errs, timeErr, gaugeErr, m.models.register(meter))...)
}

func (m *metrics) close() error { return m.gauges.Unregister() }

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
	m.models.add(ctx, model, row)
	if row.GetOutcome() == tokensv1.Outcome_OUTCOME_FAILED {
		m.failures.Add(ctx, 1, metric.WithAttributes(append(model.attributes(), attribute.String("cause", row.GetFailure()))...))
	}
}

func (m *metrics) request(ctx context.Context, r *Run) {
	level := r.result.Level
	m.requests.Add(ctx, 1, r.p.labelsOf(requestLabels{r.Intent(), r.Score(), r.verdict.LocalOnly(), r.FirstTarget().Model, level})...)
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

// labelsOf keeps what it builds, which costs more than the measurement.
func (p *Edition) labelsOf(l requestLabels) []metric.AddOption {
	options, known := p.byRequest.Load(l)
	if !known {
		options, _ = p.byRequest.LoadOrStore(l, []metric.AddOption{metric.WithAttributes(l.attributes()...)})
	}
	return options.([]metric.AddOption)
}

// LevelNumber returns a level as people count them, from 0 to 4.
func LevelNumber(level routerv1.Level) int { return int(level - routerv1.Level_LEVEL_NORMAL) }
