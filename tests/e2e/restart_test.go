package e2e_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	_ "google.golang.org/grpc/health" // the client's side of health checks
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

func isReady(p *suite.Process) bool {
	reply, err := p.Try(http.MethodGet, "/readyz", nil)
	return err == nil && reply.Status == http.StatusOK
}

func TestARollingRestartFailsNoRequest(t *testing.T) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { rollUnderLoad(t) })
	t.Run("PostgreSQL", func(t *testing.T) { rollUnderLoad(t, suite.Database(databasetest.NewServer(t).NewDatabase(t))) })
}

// Only the paid provider answers, and only a request that was classified may go there.
// So an answer shows that intent and tokens both did their part.
func rollUnderLoad(t *testing.T, env ...string) {
	r := startBilling(t, suite.Apart, fake.OpenAI, "daily_quota: 1000000000, rpm: 1000000", "", append(env, adminEnv)...)
	const answer = "One two three four five."
	r.paid.Always(fake.Reply{Text: strings.SplitAfter(answer, " "), Pace: 5 * time.Millisecond})
	r.free.Stop()
	routers, inner := []*suite.Process{r.Router, r.AddRouter()}, []*suite.Process{}
	for flag, first := range map[string]*suite.Process{"--intent": r.Intent, "--scorer": r.Scorer, "--tokens": r.Tokens} {
		second := r.AddReplica(first, "")
		inner = append(inner, first, second)
		for _, p := range routers {
			p.SetFlag(flag, first.Target()+","+second.Target())
		}
	}
	for _, p := range routers {
		p.SetFlag("--drain-delay", "1s")
		p.Restart()
	}
	key := r.NewKey(`{"name": "load"}`)

	// HTTP callers go by readiness, as a load balancer does, and gRPC callers by health.
	both := manual.NewBuilderWithScheme("passthrough")
	both.InitialState(resolver.State{Addresses: []resolver.Address{{Addr: routers[0].GRPCAddr}, {Addr: routers[1].GRPCAddr}}})
	byHealth := r.As(key)
	byHealth.GRPCAddr = "passthrough:///localhost"
	native := routerv1.NewRouterServiceClient(byHealth.Conn(grpc.WithResolvers(both), grpc.WithConnectParams(quickReconnect),
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}], "healthCheckConfig": {"serviceName": ""}}`)))
	var answered atomic.Int64
	var done atomic.Bool
	var callers sync.WaitGroup
	defer callers.Wait()
	defer done.Store(true)
	for way := range waysIn {
		callers.Go(func() {
			for i := 0; !done.Load(); i++ {
				router := routers[i%2]
				if !isReady(router) {
					continue
				}
				text, err := askBy(router.As(key), native, way, wireRequest{model: "auto", prompt: billingPrompt, stream: i%4 > 1}, time.Minute)
				if err != nil || text != answer {
					t.Errorf("way %d: %q, %v", way, text, err)
					return
				}
				answered.Add(1)
			}
		})
	}
	for _, p := range slices.Concat(inner, routers) {
		unanswered := routerGauge(routers[0].Client, "signalbox_peer_failures_total") + routerGauge(routers[1].Client, "signalbox_peer_failures_total")
		if unanswered > 0 {
			t.Fatalf("before %s restarts, %v calls to peers have failed", p.Name, unanswered)
		}
		p.Restart()
		// As a Deployment's minReadySeconds does, let its callers find it before the next one goes.
		time.Sleep(time.Second)
	}
	done.Store(true)
	callers.Wait()
	t.Logf("%d requests were answered", answered.Load())
	routers[1].Stop()
	if rows := r.AwaitUsage(int(answered.Load())).GetRequests(); rows != answered.Load() || rows < 100 {
		t.Errorf("the ledger has %d rows for %d answers", rows, answered.Load())
	}
}

var quickReconnect = grpc.ConnectParams{Backoff: backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1, MaxDelay: 50 * time.Millisecond}, MinConnectTimeout: time.Minute}

func TestSIGTERMDrainsStreamsAndFlushesUsage(t *testing.T) {
	t.Parallel()
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		r, gate := startLimited(t, topology), make(chan struct{})
		r.provider.Always(fake.Reply{Text: []string{"Before ", "and after."}, After: 1, Gate: gate})
		results := make(chan string)
		for way := range waysIn {
			go func() {
				results <- fmt.Sprint(askBy(r.Client, r.native, way, wireRequest{model: "big", prompt: wirePrompt, stream: true}, time.Minute))
			}()
		}
		r.provider.AwaitCalls(waysIn)
		r.Router.Signal(syscall.SIGTERM)
		suite.Eventually(t, "the drain to begin", func() bool { return !isReady(r.Router) })
		close(gate)
		for range waysIn {
			if got := <-results; got != "Before and after.<nil>" {
				t.Errorf("a stream gave %s", got)
			}
		}
		if code := r.Router.Wait(); code != 0 {
			t.Errorf("the exit code is %d", code)
		}
		if topology == suite.Apart { // a router that is scaled down takes its spool with it
			r.Router.DataDir = t.TempDir()
		}
		r.Router.Start()
		if rows := r.Usage("").GetRequests(); rows != waysIn {
			t.Errorf("the ledger has %d rows", rows)
		}
	})
}
