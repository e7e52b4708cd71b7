package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// A subject is a program that is ready to be measured.
type subject struct {
	pids []int
	send sender
	// check fails unless the work was all done. It may be nil.
	check func(*measurement)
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

// startSignalbox writes a CPU profile to a file, if one is named.
func startSignalbox(s *scope, with setup, load workload, prompts []prompt, profile string) subject {
	kind := cmp.Or(with.upstream, fake.OpenAI)
	mock := startMock(s, kind, load)
	env := []string{"MOCK_KEY=mock-key", "SIGNALBOX_ADMIN_KEY=the-admin-of-the-benchmark"}
	if with.traced {
		collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
		s.Cleanup(collector.Close)
		env = append(env, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL)
	}
	if with.postgres {
		env = append(env, suite.Database(databasetest.Postgres(s)))
	}
	topology := suite.Apart
	if !with.apart {
		topology, env = suite.OneProcess, append(env, "SIGNALBOX_CPU_PROFILE="+profile)
	}
	if with.way == nil {
		with.way = openAIDialect.open
	}
	sys := suite.Start(s, topology, fmt.Sprintf(policy, kind, mock.baseURL), env...)
	send, least := with.way(sys.As(sys.NewKey(`{"name": "bench", "daily_tokens": 1000000000000}`)), prompts, load.stream)
	var pids []int
	for _, p := range sys.Processes() {
		pids = append(pids, p.Pid())
	}
	return subject{pids, send, func(m *measurement) {
		calls := mock.check(s, least)
		if kept := sys.AwaitUsage(calls); int(kept.GetRequests()) != calls || kept.GetFailed() != 0 {
			s.Fatalf("the providers got %d calls, and the ledger has %v", calls, kept)
		}
		if calls > 0 {
			m.cloud = float64(mock.cloudCalls.Load()) / float64(calls)
		}
		if load.clean && m.cloud < 1 {
			s.Logf("%.1f%% of the clean prompts were kept local, so they may not have been scanned to the end", 100*(1-m.cloud))
		}
		sys.Stop()
	}}
}

func startProxy(s *scope, load workload, prompts []prompt) subject {
	mock := startMock(s, fake.OpenAI, load)
	proxy, url := startSelf(s, "-proxy", mock.url[strings.LastIndexByte(mock.url, ':')+1:])
	return plainly(s, url, load, prompts, proxy)
}

// plainly calls a URL in OpenAI's dialect, with no key.
func plainly(s *scope, url string, load workload, prompts []prompt, pids ...int) subject {
	client := &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: *connections}}
	s.Cleanup(client.CloseIdleConnections)
	send, _ := openAIDialect.open(&suite.Client{URL: url, HTTP: client}, prompts, load.stream)
	return subject{pids: pids, send: send}
}
