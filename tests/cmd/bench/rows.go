package main

import (
	"cmp"
	"time"

	"github.com/signalbox-router/signalbox/tests/fake"
)

// A row is one line of the table. The proxy always gets its load in OpenAI's
// dialect, to and from an OpenAI server.
type row struct {
	name string
	load workload
	// target is the most that Signalbox may cost, in multiples of the proxy; zero is none.
	target   float64
	way      way
	upstream fake.Kind
	stream   bool
	pace     time.Duration
	// latency measures the time added at one connection, as well as CPU.
	latency                 bool
	apart, traced, postgres bool
	// hops is the number of gRPC calls that this row makes beyond those of "small".
	hops int

	proxy, signalbox, direct, bare []measurement
	failed                         bool
}

func rows() []*row {
	all := []*row{
		{name: "small", load: small, target: 2.2},
		{name: "small, to Anthropic", load: small, upstream: fake.Anthropic, target: 2.2},
		{name: "agent (32 KB)", load: agent, target: 4.8},
		{name: "agent, to Anthropic", load: agent, upstream: fake.Anthropic, target: 5.5},
		{name: "large (512 KB)", load: large, target: 8.5},
		{name: "stream (200 chunks)", load: small, stream: true, target: 4.1},
		{name: "stream, to Anthropic", load: small, stream: true, upstream: fake.Anthropic, target: 10},
		{name: "stream, chunks 2 ms apart", load: small, stream: true, pace: 2 * time.Millisecond, target: 1.2},

		{name: "small, clean", load: small.cleaned()},
		{name: "agent, clean", load: agent.cleaned()},
		{name: "large, clean", load: large.cleaned()},
		{name: "small, clean Chinese", load: small.cleaned().inChinese()},
		{name: "agent, clean Chinese", load: agent.cleaned().inChinese()},
		{name: "large, clean Chinese", load: large.cleaned().inChinese()},

		{name: "small, by gRPC Route", load: small, way: grpcRoute},
		{name: "small, by gRPC Generate", load: small, way: grpcGenerate},
		{name: "small, by REST generate", load: small, way: restGenerate.open, hops: 1},
		{name: "small, by Anthropic's dialect", load: small, way: anthropicDialect.open},
		{name: "small, by the Responses dialect", load: small, way: responsesDialect.open},
		{name: "small, by Ollama's dialect", load: small, way: ollamaDialect.open},
		{name: "small, to Gemini", load: small, upstream: fake.Gemini},
		{name: "small, to Ollama", load: small, upstream: fake.Ollama},
		{name: "small, tracing on", load: small, traced: true},
		{name: "small, run apart", load: small, apart: true, hops: 2},
		{name: "small, on PostgreSQL", load: small, postgres: true},
		{name: "small, by chat", load: small, way: chat},
		{name: "small, as an alert", load: small, way: alerts},
		{name: "small, one connection", load: small, latency: true},
	}
	for _, r := range all {
		if r.upstream = cmp.Or(r.upstream, fake.OpenAI); r.way == nil {
			r.way = openAIDialect.open
		}
	}
	return all
}

func (r *row) callers() int {
	if r.latency {
		return 1
	}
	return *connections
}
