package e2e_test

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/signalbox-router/signalbox/internal/porttest"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

const otlpCallerSpan = "00f067aa0ba902b7"

// otlpAsk has Claude fail once and then answer, within a trace of the caller's.
func otlpAsk(sys accessSystem, door accessDoor, traceID string) {
	sys.claude.Script(fake.Reply{Fault: fake.ServerError}, fake.Reply{Usage: &fake.Usage{Input: 1000, Output: 50}})
	door.ask(sys.Client, "claude", accessQuery, "Traceparent: 00-"+traceID+"-"+otlpCallerSpan+"-01").Want(http.StatusOK)
}

func TestCollectorGetsOneTraceAndTheLedgersFigures(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"grpc", "http/protobuf"} {
		t.Run(protocol, func(t *testing.T) {
			suite.Both(t, func(t *testing.T, topology suite.Topology) {
				collector := otlpStart(t, protocol, "/v1/traces")
				sys := accessStart(t, topology, "", "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.url, "OTEL_EXPORTER_OTLP_PROTOCOL="+protocol)
				traces := map[string]accessDoor{strings.Repeat("a1", 16): accessNative, strings.Repeat("b2", 16): accessOpenAI}
				for id, door := range traces {
					otlpAsk(sys, door, id)
				}
				usage := sys.AwaitUsage(4)
				sys.Stop()

				for id := range traces {
					otlpCheckTrace(t, topology, slices.DeleteFunc(collector.spans(), func(s otlpSpan) bool { return s.TraceID().String() != id }))
				}
				totals := collector.totals()
				for name, want := range map[string]float64{
					"llm.tokens.input": float64(usage.GetInputTokens()), "llm.tokens.output": 100, "llm.cost.usd": usage.GetCostUsd(),
					"llm.latency": 4, "llm.requests.total": 4, "llm.requests.failed": 2, "signalbox.requests": 2,
				} {
					if got := totals[name]; got == 0 || math.Abs(got-want) > 1e-9 {
						t.Errorf("%s = %v, want %v", name, got, want)
					}
				}
			})
		})
	}
}

func otlpCheckTrace(t *testing.T, topology suite.Topology, spans []otlpSpan) {
	t.Helper()
	programs, ids := make(map[string]bool), map[string]bool{otlpCallerSpan: true}
	var attempts []otlpSpan
	for _, span := range spans {
		programs[span.program], ids[span.SpanID().String()] = true, true
		if span.get("gen_ai.request.model") != "" {
			attempts = append(attempts, span)
		}
	}
	want := []string{"signalbox"}
	if topology == suite.Apart {
		want = []string{"signalbox-intent", "signalbox-router", "signalbox-scorer", "signalbox-tokens"}
	}
	if got := slices.Sorted(maps.Keys(programs)); !slices.Equal(got, want) {
		t.Errorf("the trace crosses %v, want %v", got, want)
	}
	for _, span := range spans {
		if !ids[span.ParentSpanID().String()] {
			t.Errorf("the parent is missing of %v", span)
		}
	}
	if len(attempts) != 2 || attempts[0].Status().Code() != ptrace.StatusCodeError || attempts[0].get("error.type") == "" {
		t.Fatalf("want a failed attempt and then an answered one, got %v", attempts)
	}
	for attribute, want := range map[string]string{
		"gen_ai.operation.name": "chat", "gen_ai.provider.name": "anthropic", "gen_ai.request.model": "claude-sonnet-5-5",
		"gen_ai.usage.input_tokens": "1000", "gen_ai.usage.output_tokens": "50",
	} {
		if got := attempts[1].get(attribute); got != want {
			t.Errorf("%s = %q, want %q", attribute, got, want)
		}
	}
}

func TestLangfuseGetsTheDecisionAndAGenerationForEachAttempt(t *testing.T) {
	t.Parallel()
	langfuse := otlpStart(t, "http/protobuf", "/api/public/otel/v1/traces")
	sys := accessStart(t, suite.OneProcess, "", "LANGFUSE_HOST="+langfuse.url, "LANGFUSE_PUBLIC_KEY=public", "LANGFUSE_SECRET_KEY=private")
	otlpAsk(sys, accessOpenAI, strings.Repeat("c3", 16))
	sys.AwaitUsage(2)
	sys.Stop()
	var generations int
	var decisions []string
	for _, span := range langfuse.spans() {
		if span.get("langfuse.observation.type") == "generation" {
			generations++
		} else if span.get("gen_ai.request.model")+span.get("gen_ai.usage.input_tokens") != "" {
			t.Errorf("Langfuse would count this as a generation too: %v", span)
		}
		if intent := span.get("langfuse.trace.metadata.intent"); intent != "" {
			decisions = append(decisions, intent+" "+span.get("langfuse.trace.metadata.model")+" "+span.get("langfuse.trace.metadata.level"))
		}
	}
	if generations != 2 || !slices.Equal(decisions, []string{"QUERY claude 1"}) {
		t.Errorf("got %d generations and the decisions %q in %v", generations, decisions, langfuse.spans())
	}
}

func TestFrozenCollectorHoldsUpNeitherRequestsNorShutdown(t *testing.T) {
	t.Parallel()
	exporting := make(chan struct{}, 1)
	frozen := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, _ *http.Request) {
		select {
		case exporting <- struct{}{}:
		default:
		}
		<-t.Context().Done()
	}))
	t.Cleanup(frozen.Close)
	sys := accessStart(t, suite.OneProcess, "", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT="+frozen.URL,
		"OTEL_EXPORTER_OTLP_TIMEOUT=3600000", "OTEL_BSP_EXPORT_TIMEOUT=3600000", "OTEL_BSP_MAX_QUEUE_SIZE=2", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE=1")
	accessOpenAI.ask(sys.Client, "auto", accessQuery).Want(http.StatusOK)
	suite.Eventually(t, "an export", func() bool { return len(exporting) > 0 })
	accessExpect(t, sys.Client, "auto", http.StatusOK, "")
	sys.Stop()
}

func TestPrometheusScrapesEveryProgram(t *testing.T) {
	t.Parallel()
	suite.Need(t, "prometheus")
	sys := accessStart(t, suite.Apart, "", accessAdminEnv)
	otlpAsk(sys, accessOpenAI, strings.Repeat("d4", 16))
	sys.AwaitUsage(2)
	var targets []string
	for _, p := range sys.Processes() {
		targets = append(targets, suite.Quote(strings.TrimPrefix(p.URL, "http://")))
	}
	config := fmt.Sprintf("scrape_configs: [{job_name: signalbox, scrape_interval: 500ms, static_configs: [{targets: [%s]}]}]", strings.Join(targets, ", "))
	addr := porttest.Reserve(t)
	suite.StartDaemon(t, "prometheus", "--config.file="+suite.WriteFile(t, "prometheus.yml", config), "--storage.tsdb.path="+t.TempDir(), "--web.listen-address="+addr)
	prometheus := sys.As("")
	prometheus.URL = "http://" + addr
	query := func(expression string) float64 {
		reply, err := prometheus.Try(http.MethodGet, "/api/v1/query?query="+url.QueryEscape(expression), nil)
		if err != nil {
			return 0
		}
		return reply.Get("data.result.0.value.1").Float()
	}
	suite.Eventually(t, "four good scrapes", func() bool { return query("sum(up)") == 4 })
	for expression, want := range map[string]float64{
		`llm_tokens_input_total{provider="claude"}`:           1000,
		`llm_tokens_output_total{model="claude-sonnet-5-5"}`:  50,
		`llm_cost_usd_total > bool 0`:                         1,
		`llm_latency_seconds_bucket{le="+Inf"}`:               2,
		`llm_requests_total`:                                  2,
		`llm_requests_failed_total`:                           1,
		`signalbox_requests_total{intent="QUERY", level="1"}`: 1,
		`signalbox_budget_spent{name="claude", period="day"}`: 1050,
	} {
		if got := query(expression); got != want {
			t.Errorf("%s = %v, want %v", expression, got, want)
		}
	}
}

func TestCallersCannotAddMetricSeries(t *testing.T) {
	t.Parallel()
	sys := accessStart(t, suite.OneProcess, "")
	const invented = "invented"
	for _, door := range accessDoors {
		door.ask(sys.Client, "gpt-"+invented, accessQuery, "User-Agent: "+invented).Want(http.StatusOK)
		door.ask(sys.Client, invented, accessQuery).Want(http.StatusNotFound)
	}
	sys.Get("/" + invented).Want(http.StatusNotFound)
	accessCall(t, sys.Conn(), "/"+invented+".Service/Method")
	accessCall(t, sys.Conn(), "/signalbox.router.v1.RouterService/"+invented)
	for line := range strings.Lines(sys.Get("/metrics").Want(http.StatusOK).Body) {
		if strings.Contains(line, invented) {
			t.Fatalf("a caller's word became a label: %s", line)
		}
	}
}

func TestCallsAreTimedByMethodAndStatus(t *testing.T) {
	t.Parallel()
	sys := accessStart(t, suite.OneProcess, "")
	const method = "signalbox.router.v1.RouterService/Generate"
	accessNative.ask(sys.Client, "claude", accessQuery).Want(http.StatusOK)
	accessNative.ask(sys.Client, "invented", accessQuery).Want(http.StatusNotFound)
	accessCall(t, sys.Conn(), "/"+method) // by gRPC, with no prompt
	page := sys.Get("/metrics").Want(http.StatusOK).Body
	for _, code := range []string{"OK", "NOT_FOUND", "INVALID_ARGUMENT"} {
		want := fmt.Sprintf(`rpc_server_call_duration_seconds_count{rpc_method=%q,rpc_response_status_code=%q,rpc_system_name="grpc"} 1`+"\n", method, code)
		if !strings.Contains(page, want) {
			t.Errorf("/metrics lacks %s", want)
		}
	}
}
