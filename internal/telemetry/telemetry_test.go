package telemetry_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.opentelemetry.io/otel"

	"github.com/signalbox-router/signalbox/internal/telemetry"
)

// A backend notes the path and credentials of each export.
type backend struct {
	url  string
	mu   sync.Mutex
	seen []string
}

func newBackend(t *testing.T) *backend {
	b := new(backend)
	s := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		b.mu.Lock()
		defer b.mu.Unlock()
		user, password, _ := r.BasicAuth()
		b.seen = append(b.seen, strings.Join(strings.Fields(r.URL.Path+" "+user+" "+password+" "+r.Header.Get("X-Token")), " "))
	}))
	t.Cleanup(s.Close)
	b.url = s.URL
	return b
}

func setOnly(t *testing.T, settings string) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "OTEL_") || strings.HasPrefix(name, "LANGFUSE_") {
			t.Setenv(name, "")
		}
	}
	for setting := range strings.FieldsSeq(settings) {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
}

const (
	collector = "OTEL_EXPORTER_OTLP_ENDPOINT=$url "
	langfuse  = "LANGFUSE_PUBLIC_KEY=public LANGFUSE_SECRET_KEY=private "
)

func TestExportsGoOnlyWhereTheVariablesSay(t *testing.T) {
	for _, tt := range []struct {
		name, settings string
		want           []string
	}{
		{"nothing is set", "", nil},
		{"a collector", collector, []string{"/v1/metrics", "/v1/traces"}},
		{"traces alone", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=$url/traces", []string{"/traces"}},
		{"traces off", collector + "OTEL_TRACES_EXPORTER=none", []string{"/v1/metrics"}},
		{"all off", collector + langfuse + "LANGFUSE_HOST=$url OTEL_SDK_DISABLED=TRUE", nil},
		{"Langfuse", langfuse + "LANGFUSE_HOST=$url/", []string{"/api/public/otel/v1/traces public private"}},
		{"Langfuse without a host", langfuse, nil},
		{
			"each keeps its own credentials", collector + langfuse + "LANGFUSE_BASE_URL=$url OTEL_EXPORTER_OTLP_HEADERS=x-token=own",
			[]string{"/api/public/otel/v1/traces public private", "/v1/metrics own", "/v1/traces own"},
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			b := newBackend(t)
			setOnly(t, strings.ReplaceAll(tt.settings, "$url", b.url))
			flush, err := telemetry.Setup(t.Context(), "signalbox", "v1")
			if err != nil {
				t.Fatal(err)
			}
			_, span := otel.Tracer("test").Start(t.Context(), "work")
			span.End()
			counter, _ := otel.Meter("test").Int64Counter("work.done")
			counter.Add(t.Context(), 1)
			flush()
			if slices.Sort(b.seen); !slices.Equal(b.seen, tt.want) {
				t.Errorf("exports = %q, want %q", b.seen, tt.want)
			}
			if want := strings.Contains(strings.Join(tt.want, ""), "traces"); telemetry.Tracing() != want {
				t.Errorf("Tracing() = %t", !want)
			}
		})
	}
}

func TestBadSettingIsNamed(t *testing.T) {
	for settings, want := range map[string]string{
		"OTEL_EXPORTER_OTLP_ENDPOINT=localhost:1":              "OTEL_EXPORTER_OTLP_ENDPOINT",
		collector + "OTEL_EXPORTER_OTLP_PROTOCOL=http/json":    "OTEL_EXPORTER_OTLP_PROTOCOL",
		langfuse + "LANGFUSE_HOST=localhost":                   "LANGFUSE_HOST",
		"OTEL_RESOURCE_ATTRIBUTES=no-value":                    "OTEL_RESOURCE_ATTRIBUTES",
		"OTEL_EXPORTER_OTLP_METRICS_ENDPOINT=u:private@host:1": "OTEL_EXPORTER_OTLP_METRICS_ENDPOINT",
	} {
		t.Run(want, func(t *testing.T) {
			setOnly(t, strings.ReplaceAll(settings, "$url", newBackend(t).url))
			_, err := telemetry.Setup(t.Context(), "signalbox", "v1")
			if err == nil || strings.Count(err.Error(), want) != 1 || strings.Contains(err.Error(), "private") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestInstrumentsAreScrapedUnderPrometheusNames(t *testing.T) {
	setOnly(t, "")
	flush, err := telemetry.Setup(t.Context(), "signalbox", "v1")
	if err != nil {
		t.Fatal(err)
	}
	defer flush()
	counter, _ := otel.Meter("test").Int64Counter("llm.requests.total")
	counter.Add(t.Context(), 3)
	page := httptest.NewRecorder()
	telemetry.Handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	for _, want := range []string{"\nllm_requests_total 3\n", "\ngo_goroutines ", `service_name="signalbox"`} {
		if !strings.Contains(page.Body.String(), want) {
			t.Errorf("the page lacks %q:\n%.1000s", want, page.Body)
		}
	}
}
