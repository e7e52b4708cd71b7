package e2e_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/signalbox-router/signalbox/internal/porttest"
)

// An otlpCollector is the OpenTelemetry Collector's own receiver.
type otlpCollector struct {
	url     string
	traces  consumertest.TracesSink
	metrics consumertest.MetricsSink
}

// otlpStart receives by "grpc" or "http/protobuf". The latter takes traces at the given path.
func otlpStart(t *testing.T, protocol, tracesPath string) *otlpCollector {
	t.Helper()
	addr := porttest.Reserve(t)
	settings := map[string]any{"protocols::grpc::endpoint": addr}
	if protocol != "grpc" {
		settings = map[string]any{"protocols::http::endpoint": addr, "protocols::http::traces_url_path": tracesPath}
	}
	c, factory := &otlpCollector{url: "http://" + addr}, otlpreceiver.NewFactory()
	config, set := factory.CreateDefaultConfig(), receivertest.NewNopSettings(factory.Type())
	configErr := confmap.NewFromStringMap(settings).Unmarshal(config)
	// The two signals share one receiver.
	_, tracesErr := factory.CreateTraces(t.Context(), set, config, &c.traces)
	receiver, metricsErr := factory.CreateMetrics(t.Context(), set, config, &c.metrics)
	if err := errors.Join(configErr, tracesErr, metricsErr); err != nil {
		t.Fatal(err)
	}
	if err := receiver.Start(t.Context(), componenttest.NewNopHost()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = receiver.Shutdown(context.Background()) })
	return c
}

// An otlpSpan is a span, and the program that made it.
type otlpSpan struct {
	ptrace.Span
	program string
}

func (s otlpSpan) get(attribute string) string {
	if value, ok := s.Attributes().Get(attribute); ok {
		return value.AsString()
	}
	return ""
}

func (s otlpSpan) String() string {
	return fmt.Sprintf("\n%s: %s %v", s.program, s.Name(), s.Attributes().AsRaw())
}

func (c *otlpCollector) spans() (spans []otlpSpan) {
	for _, batch := range c.traces.AllTraces() {
		for _, resource := range batch.ResourceSpans().All() {
			program, _ := resource.Resource().Attributes().Get("service.name")
			for _, scope := range resource.ScopeSpans().All() {
				for _, span := range scope.Spans().All() {
					spans = append(spans, otlpSpan{span, program.Str()})
				}
			}
		}
	}
	return spans
}

// totals has the last export of each counter, and the count of each histogram, summed over labels.
func (c *otlpCollector) totals() map[string]float64 {
	totals := make(map[string]float64)
	for _, batch := range c.metrics.AllMetrics() {
		for _, resource := range batch.ResourceMetrics().All() {
			for _, scope := range resource.ScopeMetrics().All() {
				for _, m := range scope.Metrics().All() {
					totals[m.Name()] = otlpTotal(m)
				}
			}
		}
	}
	return totals
}

func otlpTotal(m pmetric.Metric) (total float64) {
	switch m.Type() {
	case pmetric.MetricTypeSum:
		for _, point := range m.Sum().DataPoints().All() {
			total += float64(point.IntValue()) + point.DoubleValue()
		}
	case pmetric.MetricTypeHistogram:
		for _, point := range m.Histogram().DataPoints().All() {
			total += float64(point.Count())
		}
	}
	return total
}

// everything returns all that arrived, as JSON.
func (c *otlpCollector) everything() string {
	var all strings.Builder
	for _, batch := range c.traces.AllTraces() {
		data, _ := new(ptrace.JSONMarshaler).MarshalTraces(batch)
		all.Write(data)
	}
	for _, batch := range c.metrics.AllMetrics() {
		data, _ := new(pmetric.JSONMarshaler).MarshalMetrics(batch)
		all.Write(data)
	}
	return all.String()
}
