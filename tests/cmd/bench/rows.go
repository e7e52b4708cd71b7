package main

import (
	"time"

	"github.com/signalbox-router/signalbox/tests/fake"
)

// A setup is how Signalbox is run and called. The zero value is `signalbox serve`, called
// in OpenAI's dialect, with providers that speak it too.
type setup struct {
	way                     way
	upstream                fake.Kind
	apart, traced, postgres bool
}

// A row is one setup under one load, beside a base under the same: the proxy, which is
// always called in OpenAI's dialect, or else the zero setup.
type row struct {
	name string
	load workload
	setup
	// variant is nil if the base is the proxy.
	variant *variant
	// target is the most that the row may cost, in multiples of its base; zero is none.
	target float64

	base, signalbox, direct, bare []measurement
	failed                        bool
}

// A variant is another way in or out, which is measured under each of variantLoads.
type variant struct {
	name string
	setup
	// hops is the number of gRPC calls that it makes beyond those of the zero setup.
	hops     int
	noStream bool
}

var variantLoads = []workload{small, medium, large, stream}

var variants = []*variant{
	{name: "by gRPC Route", setup: setup{way: grpcRoute}, noStream: true},
	{name: "by gRPC Generate", setup: setup{way: grpcGenerate}},
	{name: "by REST generate", setup: setup{way: restGenerate.open}, hops: 1},
	{name: "by Anthropic's dialect", setup: setup{way: anthropicDialect.open}},
	{name: "by the Responses dialect", setup: setup{way: responsesDialect.open}},
	{name: "by Ollama's dialect", setup: setup{way: ollamaDialect.open}},
	{name: "by chat", setup: setup{way: chat.open}},
	{name: "as alerts", setup: setup{way: alerts}, noStream: true},
	{name: "to Anthropic", setup: setup{upstream: fake.Anthropic}},
	{name: "to Gemini", setup: setup{upstream: fake.Gemini}},
	{name: "to Ollama", setup: setup{upstream: fake.Ollama}},
	{name: "tracing on", setup: setup{traced: true}},
	{name: "on PostgreSQL", setup: setup{postgres: true}},
	{name: "run apart", setup: setup{apart: true}, hops: 2},
}

const (
	variantTarget = 2
	latencyTarget = 1.5
	// hopTarget is what a hop between Signalbox's parts may cost, in bare gRPC calls.
	hopTarget = 1.25
	// growthTarget is what ten times the size may cost.
	growthTarget = 10
)

func rows() []*row {
	toAnthropic, paced, alone := setup{upstream: fake.Anthropic}, stream, small
	paced.pace, alone.alone = 2*time.Millisecond, true
	all := []*row{
		{name: "small", load: small, target: 2.2},
		{name: "small, to Anthropic", load: small, setup: toAnthropic, target: 2.2},
		{name: "agent (32 KB)", load: agent, target: 4.8},
		{name: "agent, to Anthropic", load: agent, setup: toAnthropic, target: 5.5},
		{name: "large (512 KB)", load: large, target: 8.5},
		{name: "stream (200 chunks)", load: stream, target: 4.1},
		{name: "stream, to Anthropic", load: stream, setup: toAnthropic, target: 10},
		{name: "stream, chunks 2 ms apart", load: paced, target: 1.2},
		{name: "small, one connection", load: alone},

		{name: "small, clean", load: small.cleaned()},
		{name: "agent, clean", load: agent.cleaned()},
		{name: "large, clean", load: large.cleaned()},
		{name: "small, clean Chinese", load: small.cleaned().inChinese()},
		{name: "agent, clean Chinese", load: agent.cleaned().inChinese()},
		{name: "large, clean Chinese", load: large.cleaned().inChinese()},
	}
	for _, v := range variants {
		for _, load := range variantLoads {
			if !load.stream || !v.noStream {
				all = append(all, &row{name: v.name + ": " + load.name, load: load, setup: v.setup, variant: v, target: variantTarget})
			}
		}
	}
	return all
}

// hops is zero unless the row is the one that shows their cost.
func (r *row) hops() int {
	if r.variant == nil || r.load != small {
		return 0
	}
	return r.variant.hops
}
