package e2e_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

type overloadRig struct {
	*suite.System
	t        *testing.T
	provider *fake.Provider
	native   routerv1.RouterServiceClient
}

// startLimited serves the model "big", which has no limits of its own.
func startLimited(t *testing.T, topology suite.Topology, env ...string) *overloadRig {
	r := &overloadRig{t: t, provider: fake.New(t, fake.OpenAI, fake.Options{Window: 100_000_000})}
	r.System = suite.Start(t, topology, fmt.Sprintf("providers: {big: {kind: openai, base_url: %q, model: %q, local: true, context_window: 100000000}}",
		r.provider.URL, r.provider.Models()[0].Name), env...)
	r.native = routerv1.NewRouterServiceClient(r.Conn())
	return r
}

// eachWay sends a prompt by every way in, whole and streamed. It must be answered or, given a flag, shed for that.
func (r *overloadRig) eachWay(prompt, flag string) {
	r.t.Helper()
	for i := range 2 * waysIn {
		way := i / 2
		_, err := askBy(r.Client, r.native, way, wireRequest{model: "big", prompt: prompt, stream: i%2 == 1}, time.Minute)
		shed := err != nil && strings.Contains(err.Error(), flag) &&
			(status.Code(err) == codes.Unavailable || strings.HasPrefix(err.Error(), `status 503, Retry-After "1"`))
		if flag == "" && err != nil || flag != "" && !shed {
			r.t.Errorf("way %d, %d bytes: %v", way, len(prompt), err)
		}
	}
}

func (r *overloadRig) awaitHeld(mib float64) {
	r.t.Helper()
	suite.Eventually(r.t, "the memory to be claimed", func() bool { return routerGauge(r.Client, "signalbox_inflight_bytes") >= mib*(1<<20) })
}

// stall sends the start of a request that promises a body of some length, and reads nothing.
func (r *overloadRig) stall(length int, start string) net.Conn {
	r.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(r.URL, "http://"))
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { conn.Close() })
	if _, err := fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", chatWire.path, length, start); err != nil {
		r.t.Fatal(err)
	}
	return conn
}

func TestTooManyRequestsAreShedInTheirDialect(t *testing.T) {
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		r, gate := startLimited(t, topology, "SIGNALBOX_MAX_REQUESTS=3"), make(chan struct{})
		r.provider.Always(fake.Reply{Gate: gate})
		held := make(chan error)
		for _, way := range []int{0, byREST, byGRPC} {
			go func() {
				_, err := askBy(r.Client, r.native, way, wireRequest{model: "big", prompt: wirePrompt, stream: true}, time.Minute)
				held <- err
			}()
		}
		r.provider.AwaitCalls(3)
		r.eachWay(wirePrompt, "--max-requests")
		for _, wire := range clientWires {
			if answer := wire.send(r.Client, wireRequest{}); !strings.Contains(answer.failure, "too many requests") {
				t.Errorf("%s: %s", wire.name, answer.Body)
			}
		}
		var trailer metadata.MD
		if _, err := r.native.Route(t.Context(), &routerv1.RouteRequest{Text: wirePrompt}, grpc.Trailer(&trailer)); len(trailer["retry-after"]) != 1 {
			t.Errorf("gRPC gives no advice: %v, %v", err, trailer)
		}

		// Probes and operators still get through.
		r.Get("/readyz").Want(http.StatusOK)
		r.Get("/v1/degradation").Want(http.StatusOK)
		if _, err := healthv1.NewHealthClient(r.Conn()).Check(t.Context(), &healthv1.HealthCheckRequest{}); err != nil {
			t.Error(err)
		}
		close(gate)
		for range 3 {
			if err := <-held; err != nil {
				t.Error(err)
			}
		}
		r.eachWay(wirePrompt, "")
		awaitNothingInFlight(t, r.Client)
		if shed := routerGauge(r.Client, "signalbox_shed_total"); shed != 2*waysIn+5 {
			t.Errorf("the metric counts %v", shed)
		}
	})
}

func TestSlowSendersTakeNoPlaceAndOnlyTheMemoryOfLargeRequests(t *testing.T) {
	r := startLimited(t, suite.OneProcess, "SIGNALBOX_MAX_REQUESTS=2", "SIGNALBOX_MAX_MEMORY=16")
	large := plainProse(2 << 20)
	var conns []net.Conn
	for range 200 { // a length that is only promised
		conns = append(conns, r.stall(30<<20, `{"model":`))
	}
	r.eachWay(large, "")

	for range 2 {
		conns = append(conns, r.stall(5<<20+1, plainProse(5<<20)))
	}
	r.awaitHeld(10)
	r.eachWay(large, "--max-memory")
	r.eachWay(wirePrompt, "")

	for _, conn := range conns {
		conn.Close()
	}
	awaitNothingInFlight(t, r.Client)
	r.eachWay(large, "")
}

func TestSlowReadersCannotTakeAllMemory(t *testing.T) {
	r := startLimited(t, suite.OneProcess, "SIGNALBOX_MAX_MEMORY=64")
	r.provider.Respond(func(req fake.Request) fake.Reply {
		if req.LastUserText() == wirePrompt {
			return fake.Reply{}
		}
		return fake.Reply{Text: []string{plainProse(12 << 20)}, Usage: &fake.Usage{Input: 1, Output: 1}}
	})
	wordy := wireRequest{model: "big", prompt: "Say a lot."}
	body := chatWire.body(wordy)
	readers := []net.Conn{r.stall(len(body), body), r.stall(len(body), body)}
	r.awaitHeld(48)
	for _, wordy.stream = range []bool{false, true} {
		if reply := chatWire.send(r.Client, wordy).Want(http.StatusServiceUnavailable); reply.Header.Get("Retry-After") != "1" {
			t.Errorf("there is no advice: %v", reply.Header)
		}
	}
	r.eachWay(wirePrompt, "")
	if calls := len(r.provider.Calls()); calls != 4+2*waysIn || r.AwaitUsage(calls).GetRequests() != int64(calls) {
		t.Errorf("%d calls: a reply that was shed was asked for again, or not recorded", calls)
	}
	for _, conn := range readers {
		conn.Close()
	}
	awaitNothingInFlight(t, r.Client)
	chatWire.send(r.Client, wordy).complete(t)
}

func TestManyTinyValuesCountForTheirMemory(t *testing.T) {
	r := startLimited(t, suite.OneProcess, "SIGNALBOX_MAX_MEMORY=16")
	const values = 400_000
	for path, body := range map[string]string{
		chatWire.path:  chatWire.body(wireRequest{model: "big", sampling: `"extra":[` + strings.Repeat("0,", values) + "0],"}),
		"/v1/generate": `{"messages":[` + strings.Repeat("{},", values) + "{}]}",
	} {
		if reply := r.Post(path, body).Want(http.StatusRequestEntityTooLarge); !strings.Contains(reply.Body, "--max-memory") {
			t.Errorf("%s: %s", path, reply.Body)
		}
	}
	// As members of an object, this many would fit.
	r.Post("/api/embed", `{"model":"big","input":[`+strings.Repeat(`"a",`, values/4)+`"a"]}`).Want(http.StatusRequestEntityTooLarge)
	req := &routerv1.GenerateRequest{Messages: make([]*routerv1.Message, values)}
	if _, err := r.native.Generate(t.Context(), req); status.Code(err) != codes.ResourceExhausted {
		t.Errorf("gRPC: %v", err)
	}
	r.eachWay(strings.Repeat("a, {b} ", values/4), "") // text is not values
	awaitNothingInFlight(t, r.Client)
}

func TestAHugeErrorBreaksNoOtherCall(t *testing.T) {
	r, gate := startLimited(t, suite.OneProcess), make(chan struct{})
	r.provider.Always(fake.Reply{Gate: gate})
	other := make(chan error)
	go func() {
		_, err := askBy(r.Client, r.native, byREST, wireRequest{model: "big", prompt: wirePrompt}, time.Minute)
		other <- err
	}()
	r.provider.AwaitCalls(1)
	faults := `{"messages":[` + strings.Repeat("{},", 250_000) + "{}]}"
	for _, path := range []string{"/v1/generate", "/v1/generate:stream"} {
		if reply := r.Post(path, faults).Want(http.StatusBadRequest); len(reply.Body) > 4<<10 || !strings.Contains(reply.Body, "messages[0]") {
			t.Errorf("%s: %.500s", path, reply.Body)
		}
	}
	close(gate)
	if err := <-other; err != nil {
		t.Error(err)
	}
}

// A stuckConn writes so many bytes, and then blocks until the context ends.
type stuckConn struct {
	net.Conn
	left int
	ctx  context.Context
}

func (c *stuckConn) Write(p []byte) (int, error) {
	if c.left -= len(p); c.left < 0 {
		<-c.ctx.Done()
		return 0, errors.Join(c.ctx.Err(), c.Close())
	}
	return c.Conn.Write(p)
}

func TestAGRPCMessageCountsWhileItArrives(t *testing.T) {
	r := startLimited(t, suite.OneProcess, "SIGNALBOX_MAX_MEMORY=16")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	slow := routerv1.NewRouterServiceClient(r.Conn(grpc.WithContextDialer(func(_ context.Context, addr string) (net.Conn, error) {
		conn, err := net.Dial("tcp", addr)
		return &stuckConn{conn, 11 << 20, ctx}, err
	})))
	go func() { _, _ = slow.Generate(ctx, &routerv1.GenerateRequest{Prompt: plainProse(20 << 20)}) }()
	r.awaitHeld(10)
	r.eachWay(plainProse(2<<20), "--max-memory")
	r.eachWay(wirePrompt, "")
	cancel()
	awaitNothingInFlight(t, r.Client)
}
