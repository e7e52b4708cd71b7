// Package telemetry installs the process's OpenTelemetry providers, from the
// standard OTEL_* variables and Langfuse's three.
//
// Nothing leaves the process unless an endpoint is set. Exporting happens in the
// background and drops what does not fit, so a dead collector never slows a request.
package telemetry

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/otlptranslator"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace/noop"
)

const (
	flushTime      = 2 * time.Second
	complaintPause = time.Minute
)

var tracing atomic.Bool

// Tracing reports whether spans are exported. When they are not, there is no
// need to start any.
func Tracing() bool { return tracing.Load() }

// Handler serves every instrument of the global meter provider, and the Go
// runtime's and the process's figures, in Prometheus's format.
func Handler() http.Handler { return promhttp.Handler() }

// Setup installs the global tracer provider, meter provider and W3C propagation.
// The function that it returns exports what is left, giving up after two seconds.
// Export failures go to the default logger.
func Setup(ctx context.Context, serviceName, version string) (shutdown func(), err error) {
	otel.SetErrorHandler(complainer())
	otel.SetTextMapPropagator(propagation.NewCompositeTextMapPropagator(propagation.TraceContext{}, propagation.Baggage{}))
	// The environment comes last, so that OTEL_SERVICE_NAME wins.
	res, err := resource.New(ctx, resource.WithTelemetrySDK(), resource.WithAttributes(
		semconv.ServiceName(serviceName), semconv.ServiceVersion(version), semconv.ServiceInstanceID(rand.Text()),
	), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	spanExporters, err := newSpanExporters(ctx)
	if err != nil {
		return nil, err
	}
	metricExporter, err := newMetricExporter(ctx)
	if err != nil {
		return nil, err
	}
	meters, err := newMeterProvider(res, metricExporter)
	if err != nil {
		return nil, err
	}
	otel.SetMeterProvider(meters)
	flushers := append(installTracing(res, spanExporters), meters)
	return func() { flush(flushers) }, nil
}

func newMeterProvider(res *resource.Resource, exporter metric.Exporter) (*metric.MeterProvider, error) {
	scraped, err := prometheus.New(prometheus.WithoutScopeInfo(),
		prometheus.WithTranslationStrategy(otlptranslator.UnderscoreEscapingWithSuffixes))
	if err != nil {
		return nil, err
	}
	opts := []metric.Option{metric.WithResource(res), metric.WithReader(scraped)}
	if exporter != nil {
		opts = append(opts, metric.WithReader(metric.NewPeriodicReader(exporter)))
	}
	return metric.NewMeterProvider(opts...), nil
}

type flusher interface{ Shutdown(context.Context) error }

func installTracing(res *resource.Resource, exporters []trace.SpanExporter) (flushers []flusher) {
	tracing.Store(len(exporters) > 0)
	if len(exporters) == 0 {
		otel.SetTracerProvider(noop.NewTracerProvider())
		return nil
	}
	provider := trace.NewTracerProvider(trace.WithResource(res))
	for _, exporter := range exporters {
		batcher := trace.NewBatchSpanProcessor(exporter)
		provider.RegisterSpanProcessor(batcher)
		flushers = append(flushers, batcher)
	}
	otel.SetTracerProvider(provider)
	return flushers
}

// flush works side by side, so that a dead back end does not use up a live one's time.
func flush(flushers []flusher) {
	ctx, cancel := context.WithTimeout(context.Background(), flushTime)
	defer cancel()
	var all sync.WaitGroup
	for _, f := range flushers {
		all.Go(func() {
			if err := f.Shutdown(ctx); err != nil {
				otel.Handle(err)
			}
		})
	}
	all.Wait()
}

// complainer logs at most one export failure a minute.
func complainer() otel.ErrorHandlerFunc {
	var mu sync.Mutex
	var last time.Time
	return func(err error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(last) >= complaintPause {
			last = time.Now()
			slog.Warn("telemetry is being lost; this is reported at most once a minute", "error", err)
		}
	}
}
