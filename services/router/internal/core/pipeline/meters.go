package pipeline

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/config"
)

// modelMeters count each model's calls. The sums are kept here and read when they are
// asked for, because an instrument would look up their labels at each addition.
type modelMeters struct {
	byModel sync.Map // of *modelMeter, by modelLabels
	latency metric.Float64Histogram
}

type modelMeter struct {
	labels                        []metric.RecordOption
	calls, input, output, nanoUSD atomic.Int64
}

type modelLabels struct{ provider, model string }

func (l modelLabels) attributes() []attribute.KeyValue {
	return []attribute.KeyValue{attribute.String("provider", l.provider), attribute.String("model", l.model)}
}

func (all *modelMeters) register(meter metric.Meter) (err error) {
	calls, callsErr := meter.Int64ObservableCounter("llm.requests.total", metric.WithDescription("Calls to models."))
	input, inputErr := meter.Int64ObservableCounter("llm.tokens.input", metric.WithDescription("Input tokens, cached ones included."))
	output, outputErr := meter.Int64ObservableCounter("llm.tokens.output", metric.WithDescription("Output tokens, reasoning included."))
	cost, costErr := meter.Float64ObservableCounter("llm.cost.usd", metric.WithDescription("Cost in US dollars."))
	all.latency, err = meter.Float64Histogram("llm.latency", metric.WithUnit("s"), metric.WithDescription("Duration of calls to models."),
		metric.WithExplicitBucketBoundaries(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 320))
	if err = errors.Join(callsErr, inputErr, outputErr, costErr, err); err != nil {
		return err
	}
	// Never unregistered: the last export comes after the pipeline has closed.
	_, err = meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		for key, value := range all.byModel.Range {
			m, labels := value.(*modelMeter), metric.WithAttributes(key.(modelLabels).attributes()...)
			o.ObserveInt64(calls, m.calls.Load(), labels)
			o.ObserveInt64(input, m.input.Load(), labels)
			o.ObserveInt64(output, m.output.Load(), labels)
			o.ObserveFloat64(cost, float64(m.nanoUSD.Load())/config.NanoPerUSD, labels)
		}
		return nil
	}, calls, input, output, cost)
	return err
}

func (all *modelMeters) add(ctx context.Context, model modelLabels, row *tokensv1.Attempt) {
	value, known := all.byModel.Load(model)
	if !known {
		value, _ = all.byModel.LoadOrStore(model, &modelMeter{labels: []metric.RecordOption{metric.WithAttributes(model.attributes()...)}})
	}
	m := value.(*modelMeter)
	m.calls.Add(1)
	m.input.Add(row.GetTokens().GetInput())
	m.output.Add(row.GetTokens().GetOutput())
	m.nanoUSD.Add(row.GetCharge().GetCostNanoUsd())
	all.latency.Record(ctx, row.GetLatency().AsDuration().Seconds(), m.labels...)
}
