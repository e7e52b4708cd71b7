package main

import (
	"path/filepath"
	"time"

	"github.com/signalbox-router/signalbox/tests/fake"
)

// turns is how often in a round the load passes from one program to the next, so that
// a machine whose speed drifts is the same for all.
const turns = 5

// A measurement is of one program under one load.
type measurement struct {
	cpu, latency time.Duration
	peakMiB      float64
	// cloud is the share of the requests that went to the cloud provider.
	cloud float64
}

// measure adds a round to the row.
func (r *row) measure(s *scope) {
	prompts, profile := r.load.prompts(*seed), ""
	if *profiles != "" {
		profile = filepath.Join(*profiles, r.name+".pprof")
	}
	subjects := []subject{startSignalbox(s, r.setup, r.load, prompts, profile)}
	if r.variant == nil {
		subjects = append(subjects, startProxy(s, r.load, prompts))
	} else {
		subjects = append(subjects, startSignalbox(s, setup{}, r.load, prompts, ""))
	}
	callers := *connections
	if r.load.alone {
		callers, subjects = 1, append(subjects, plainly(s, startMock(s, fake.OpenAI, r.load).url, r.load, prompts))
	}
	all := measureInTurns(s, callers, subjects...)
	r.signalbox, r.base, r.direct = append(r.signalbox, all[0]), append(r.base, all[1]), append(r.direct, all[2:]...)
	if r.hops() > 0 {
		r.bare = append(r.bare, measureInTurns(s, callers, startBare(s, prompts))...)
	}
}

func measureInTurns(s *scope, callers int, subjects ...subject) []measurement {
	loads, before := make([]loader, len(subjects)), make([]time.Duration, len(subjects))
	for i, subject := range subjects {
		loads[i].callers, loads[i].send = callers, subject.send
		if _, err := loads[i].run(*duration / turns); err != nil {
			s.Fatalf("warming up: %v", err)
		}
	}
	for i, subject := range subjects {
		before[i] = settledCPU(s, subject.pids)
	}
	latencies := make([][]time.Duration, len(subjects))
	for turn := range turns * len(subjects) {
		i := turn % len(subjects)
		more, err := loads[i].run(*duration / turns)
		if err != nil {
			s.Fatal(err)
		}
		latencies[i] = append(latencies[i], more...)
	}
	all := make([]measurement, len(subjects))
	for i, subject := range subjects {
		all[i].cpu = (settledCPU(s, subject.pids) - before[i]) / time.Duration(len(latencies[i]))
		all[i].latency, all[i].peakMiB = median(latencies[i]), peakMiB(s, subject.pids)
		if subject.check != nil {
			subject.check(&all[i])
		}
	}
	return all
}
