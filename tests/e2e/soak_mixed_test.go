package e2e_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// A footprint is what a process holds. The heap is the collector's goal, about twice what is live.
type footprint struct{ goroutines, descriptors, heapMiB float64 }

func readFootprint(c *suite.Client) footprint {
	return footprint{routerGauge(c, "go_goroutines"), routerGauge(c, "process_open_fds"), routerGauge(c, "go_memstats_next_gc_bytes") / (1 << 20)}
}

func (f footprint) String() string {
	return fmt.Sprintf("%.0f goroutines, %.0f descriptors, %.1f MiB of heap", f.goroutines, f.descriptors, f.heapMiB)
}

// awaitWithin waits until the process holds no more than this and a margin.
func (f footprint) awaitWithin(t *testing.T, c *suite.Client, margin footprint) {
	t.Helper()
	var now footprint
	defer func() { t.Logf("from %v to %v", f, now) }()
	suite.Eventually(t, "the process to level off", func() bool {
		now = readFootprint(c)
		return now.goroutines > 0 && now.goroutines <= f.goroutines+margin.goroutines &&
			now.descriptors <= f.descriptors+margin.descriptors && now.heapMiB <= f.heapMiB+margin.heapMiB
	})
}

// soakPrompts has each prompt ask its provider for a fault. The one for none is the commonest.
func soakPrompts() (prompts []string, replies map[string]fake.Reply) {
	replies = map[string]fake.Reply{"Say it all.": {Pace: time.Millisecond}}
	for i, fault := range fake.Faults {
		// These would park the model, and little else would be tried.
		if fault != fake.NoCredit && fault != fake.QuotaSpent && fault != fake.RateLimited {
			prompt := fmt.Sprintf("Say number %d.", i)
			prompts, replies[prompt] = append(prompts, prompt, "Say it all."), fake.Reply{Fault: fault, After: 3 * (i % 2), Pace: time.Millisecond}
		}
	}
	return prompts, replies
}

// SIGNALBOX_SOAK, such as 10m, is how long each topology runs.
func TestSoakOfStreamsHangUpsFaultsAndReloads(t *testing.T) {
	length, err := time.ParseDuration(cmp.Or(os.Getenv("SIGNALBOX_SOAK"), "3s"))
	if err != nil {
		t.Fatalf("SIGNALBOX_SOAK: %v", err)
	}
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		t.Parallel()
		const settings = "daily_quota: 2000000000, concurrency: 4, timeouts: {first_token: 0.5, silence: 0.5, reply: 0.5}, circuit_breaker: {recovery_timeout: 0.05}"
		r := startReloading(t, topology, settings, "")
		prompts, replies := soakPrompts()
		r.one.Respond(func(req fake.Request) fake.Reply { return replies[req.LastUserText()] })
		native := routerv1.NewRouterServiceClient(r.Conn())
		var sent atomic.Int64
		call := func(random *rand.Rand) {
			req := wireRequest{model: []string{"one", "one", "auto"}[random.IntN(3)], prompt: prompts[random.IntN(len(prompts))], stream: random.IntN(4) > 0}
			patience := []time.Duration{time.Minute, time.Minute, time.Duration(random.Int64N(int64(20 * time.Millisecond)))}[random.IntN(3)]
			_, _ = askBy(r.Client, native, random.IntN(waysIn), req, patience) // most are meant to fail
			sent.Add(1)
		}
		// A lap ends at rest, so that what is left is what was kept.
		const laps = 10
		var warm []footprint
		for lap := range laps {
			var callers sync.WaitGroup
			end := time.Now().Add(length / laps)
			for i := range 8 {
				callers.Go(func() {
					for random := rand.New(rand.NewPCG(uint64(lap), uint64(i))); time.Now().Before(end); time.Sleep(min(length/2000, 100*time.Millisecond)) {
						call(random)
					}
				})
			}
			r.reload(settings, fmt.Sprintf("aliases: {lap%d: one}", lap))
			callers.Wait()
			r.HTTP.CloseIdleConnections()
			t.Logf("after %d requests: %v", sent.Load(), readFootprint(r.Client))
			if lap == 2 {
				for _, p := range r.Processes() {
					warm = append(warm, readFootprint(p.Client))
				}
			}
		}
		for i, p := range r.Processes() {
			warm[i].awaitWithin(t, p.Client, footprint{goroutines: 40, descriptors: 20, heapMiB: 16})
			awaitNothingInFlight(t, p.Client)
		}
		r.ask("two").Want(http.StatusOK)
		r.Stop()
	})
}

func awaitNothingInFlight(t *testing.T, c *suite.Client) {
	t.Helper()
	suite.Eventually(t, "every claim to be given back", func() bool {
		return routerGauge(c, "signalbox_inflight_requests") == 0 && routerGauge(c, "signalbox_inflight_bytes") == 0
	})
}
