package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"time"

	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// A measurement is of one program under one load.
type measurement struct {
	cpu, latency time.Duration
	peakMiB      float64
	// cloud is the share of the requests that went to the cloud provider.
	cloud float64
}

// The policy sends to the cloud all that may go there.
const policy = `
providers:
  local: &mock
    kind: %s
    base_url: %s
    model: local-model
    local: true
    context_window: 1000000
    concurrency: 1024
  cloud:
    <<: *mock
    model: cloud-model
    local: false
    api_key_env: MOCK_KEY
    price: {input: 1, output: 5}
    daily_quota: 1000000000000
    monthly_quota: 1000000000000
complexity_routing: {"1": cloud, "2": cloud, "3": cloud, "4": cloud, "5": cloud}
intent_overrides: {DIAGNOSE: local, QUERY: cloud, CODE_REVIEW: cloud}
chat: {background_learning: false} # it would be a second request, made when the server is idle
`

func measureSignalbox(s *scope, r *row, prompts []prompt) measurement {
	mock := startMock(s, r.upstream, r)
	env := []string{"MOCK_KEY=mock-key", "SIGNALBOX_ADMIN_KEY=the-admin-of-the-benchmark"}
	if r.traced {
		collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
		s.Cleanup(collector.Close)
		env = append(env, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL)
	}
	if r.postgres {
		env = append(env, suite.Database(databasetest.Postgres(s)))
	}
	if *profiles != "" && !r.apart {
		env = append(env, "SIGNALBOX_CPU_PROFILE="+filepath.Join(*profiles, r.name+".pprof"))
	}
	topology := suite.OneProcess
	if r.apart {
		topology = suite.Apart
	}
	sys := suite.Start(s, topology, fmt.Sprintf(policy, r.upstream, mock.baseURL), env...)
	caller := sys.As(sys.NewKey(`{"name": "bench", "daily_tokens": 1000000000000}`))
	var pids []int
	for _, p := range sys.Processes() {
		pids = append(pids, p.Pid())
	}
	m := measure(s, pids, r.callers(), r.way(caller, prompts, r.stream))
	calls := mock.check(s, prompts)
	if kept := sys.AwaitUsage(calls); int(kept.GetRequests()) != calls || kept.GetFailed() != 0 {
		s.Fatalf("the providers got %d calls, and the ledger has %v", calls, kept)
	}
	if calls > 0 {
		m.cloud = float64(mock.cloudCalls.Load()) / float64(calls)
	}
	if r.load.clean && m.cloud < 1 {
		s.Logf("%.1f%% of the clean prompts were kept local, so they may not have been scanned to the end", 100*(1-m.cloud))
	}
	sys.Stop()
	return m
}

func measureProxy(s *scope, r *row, prompts []prompt) measurement {
	mock := startMock(s, fake.OpenAI, r)
	proxy, url := startSelf(s, "-proxy", mock.url[strings.LastIndexByte(mock.url, ':')+1:])
	return measure(s, []int{proxy}, r.callers(), openAIDialect.open(plainClient(s, url), prompts, r.stream))
}

func measureDirect(s *scope, r *row, prompts []prompt) measurement {
	return measure(s, nil, r.callers(), openAIDialect.open(plainClient(s, startMock(s, fake.OpenAI, r).url), prompts, r.stream))
}

func plainClient(s *scope, url string) *suite.Client {
	client := &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: *connections}}
	s.Cleanup(client.CloseIdleConnections)
	return &suite.Client{URL: url, HTTP: client}
}

func measure(s *scope, pids []int, callers int, send sender) measurement {
	load := loader{callers: callers, send: send}
	if _, err := load.run(*duration / 5); err != nil {
		s.Fatalf("warming up: %v", err)
	}
	before := settledCPU(s, pids)
	latencies, err := load.run(*duration)
	if err != nil {
		s.Fatal(err)
	}
	return measurement{
		cpu:     (settledCPU(s, pids) - before) / time.Duration(len(latencies)),
		latency: median(latencies),
		peakMiB: peakMiB(s, pids),
	}
}
