package telemetry

import (
	"context"
	"encoding/base64"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/trace"
)

const (
	overGRPC = "grpc"
	overHTTP = "http/protobuf"
)

// lookup returns the first of the variables that is set.
func lookup(names ...string) (name, value string) {
	for _, name := range names {
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			return name, value
		}
	}
	return "", ""
}

func isSetTo(name, want string) bool {
	_, value := lookup(name)
	return strings.EqualFold(value, want)
}

func parseEndpoint(name, value string) (*url.URL, error) {
	u, err := url.Parse(value)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("%s must be a URL that starts with http:// or https://", name)
	}
	return u, nil
}

// protocol says how "TRACES" or "METRICS" are exported; empty means not at all.
// The exporters read the endpoint, headers and certificates themselves.
func protocol(signal string) (string, error) {
	setting := func(suffix string) (name, value string) {
		return lookup("OTEL_EXPORTER_OTLP_"+signal+"_"+suffix, "OTEL_EXPORTER_OTLP_"+suffix)
	}
	name, endpoint := setting("ENDPOINT")
	if endpoint == "" || isSetTo("OTEL_SDK_DISABLED", "true") || isSetTo("OTEL_"+signal+"_EXPORTER", "none") {
		return "", nil
	}
	if _, err := parseEndpoint(name, endpoint); err != nil {
		return "", err
	}
	name, value := setting("PROTOCOL")
	switch strings.ToLower(value) {
	case overGRPC:
		return overGRPC, nil
	case overHTTP, "":
		return overHTTP, nil
	}
	return "", fmt.Errorf("%s is %q; use %s or %s", name, value, overGRPC, overHTTP)
}

func newMetricExporter(ctx context.Context) (metric.Exporter, error) {
	over, err := protocol("METRICS")
	switch over {
	case overGRPC:
		return otlpmetricgrpc.New(ctx)
	case overHTTP:
		return otlpmetrichttp.New(ctx)
	}
	return nil, err
}

func newSpanExporters(ctx context.Context) (exporters []trace.SpanExporter, err error) {
	for _, create := range []func(context.Context) (trace.SpanExporter, error){newCollectorExporter, newLangfuseExporter} {
		exporter, err := create(ctx)
		if err != nil {
			return nil, err
		}
		if exporter != nil {
			exporters = append(exporters, exporter)
		}
	}
	return exporters, nil
}

func newCollectorExporter(ctx context.Context) (trace.SpanExporter, error) {
	over, err := protocol("TRACES")
	switch over {
	case overGRPC:
		return otlptracegrpc.New(ctx)
	case overHTTP:
		return otlptracehttp.New(ctx)
	}
	return nil, err
}

// newLangfuseExporter assumes no host, unlike Langfuse's own SDKs: traces go only
// where the operator has said.
func newLangfuseExporter(ctx context.Context) (trace.SpanExporter, error) {
	_, public := lookup("LANGFUSE_PUBLIC_KEY")
	_, secret := lookup("LANGFUSE_SECRET_KEY")
	name, host := lookup("LANGFUSE_BASE_URL", "LANGFUSE_HOST")
	if public+secret == "" || isSetTo("OTEL_SDK_DISABLED", "true") {
		return nil, nil
	}
	if public == "" || secret == "" || host == "" {
		slog.Warn("nothing is sent to Langfuse; it needs all of LANGFUSE_PUBLIC_KEY, LANGFUSE_SECRET_KEY and LANGFUSE_HOST")
		return nil, nil
	}
	base, err := parseEndpoint(name, host)
	if err != nil {
		return nil, err
	}
	// Each option also overrides an OTEL_* variable that is meant for the collector.
	return otlptracehttp.New(ctx,
		otlptracehttp.WithEndpointURL(base.JoinPath("api/public/otel/v1/traces").String()),
		otlptracehttp.WithHTTPClient(&http.Client{Timeout: 10 * time.Second}),
		otlptracehttp.WithCompression(otlptracehttp.GzipCompression),
		otlptracehttp.WithHeaders(map[string]string{
			"Authorization":                "Basic " + base64.StdEncoding.EncodeToString([]byte(public+":"+secret)),
			"x-langfuse-ingestion-version": "4",
		}),
	)
}
