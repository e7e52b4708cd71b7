package e2e_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// idleModel streams some words, and ends when the gate is closed. The fakes would keep every request.
func idleModel(t *testing.T, gate <-chan struct{}) *httptest.Server {
	const chunk = `data: {"id":"c","object":"chat.completion.chunk","model":"m","choices":[{"index":0,"delta":{"content":%q},"finish_reason":%s}]}` + "\n\n"
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		for range 10 {
			fmt.Fprintf(w, chunk, "Working on it. ", "null")
		}
		w.(http.Flusher).Flush()
		select {
		case <-gate:
			fmt.Fprintf(w, chunk+"data: [DONE]\n\n", "Finished.", `"stop"`)
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(model.Close)
	return model
}

// Only SIGNALBOX_SOAK runs more than the first way.
func TestTheMemoryOfFiveThousandOpenStreams(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector multiplies memory")
	}
	for i, way := range []struct {
		name   string
		wire   clientWire
		prompt int
		// A long prompt is held until its reply ends, and REST is a gRPC call as well.
		mostMiB float64
	}{
		{"relayed", chatWire, 1 << 10, 500},
		{"translated", messagesWire, 1 << 10, 500},
		{"gRPC", clientWire{}, 1 << 10, 500},
		{"REST", clientWire{path: "/v1/generate:stream"}, 1 << 10, 700},
		{"relayed 32 KiB", chatWire, 32 << 10, 800},
	} {
		if i > 0 && os.Getenv("SIGNALBOX_SOAK") == "" {
			break
		}
		t.Run(way.name, func(t *testing.T) {
			const streams = 5000
			gate := make(chan struct{})
			sys := suite.Start(t, suite.OneProcess, fmt.Sprintf("providers: {big: {kind: openai, base_url: '%s/v1', model: m, local: true}}", idleModel(t, gate).URL), "GOMAXPROCS=2")
			if most := routerGauge(sys.Client, "process_max_fds"); most < 2.1*streams {
				t.Skipf("this test needs more than %v file descriptors", most)
			}
			open := streamOpener(sys.Client, way.wire, plainProse(way.prompt))
			var opening sync.WaitGroup
			replies := make([]func(string) error, streams)
			for first := range 20 {
				opening.Go(func() {
					for i := first; i < streams && !t.Failed(); i += 20 {
						replies[i] = open(t.Context())
						if err := replies[i]("Working"); err != nil {
							t.Error(err)
						}
					}
				})
			}
			opening.Wait()
			// Garbage counts too, so other work goes on until the heap has been full.
			collections, churn := routerGauge(sys.Client, "go_gc_duration_seconds_count"), &routerv1.RouteRequest{Text: plainProse(100 << 10)}
			for routerGauge(sys.Client, "go_gc_duration_seconds_count") < collections+2 {
				for range 10 {
					sys.Post("/v1/route", churn)
				}
			}
			resident := routerGauge(sys.Client, "process_resident_memory_bytes") / (1 << 20)
			t.Logf("%.0f MiB resident, of which %.0f MiB are stacks; %v", resident, routerGauge(sys.Client, "go_memstats_stack_inuse_bytes")/(1<<20), readFootprint(sys.Client))
			if n := routerGauge(sys.Client, "signalbox_inflight_requests"); n != streams || resident == 0 || resident > way.mostMiB {
				t.Errorf("%v streams take %.0f MiB", n, resident)
			}
			close(gate)
			for _, await := range replies {
				if err := await("Finished"); err != nil {
					t.Fatal(err)
				}
			}
			sys.AwaitUsage(streams)
		})
	}
}

// streamOpener's streams are functions that read on until a text has come. A wire with no path is gRPC.
func streamOpener(c *suite.Client, wire clientWire, prompt string) func(context.Context) func(string) error {
	in := &routerv1.GenerateRequest{Model: "big", Prompt: prompt}
	native, body := routerv1.NewRouterServiceClient(c.Conn()), any(in)
	if wire.write != nil {
		body = wire.body(wireRequest{model: "big", prompt: prompt, stream: true})
	}
	open := func(ctx context.Context) (next func() (string, error), err error) {
		if wire.path == "" {
			stream, err := native.GenerateStream(ctx, in)
			return func() (string, error) {
				m, err := stream.Recv()
				return m.GetText(), err
			}, err
		}
		req, err := c.NewRequest(ctx, http.MethodPost, wire.path, body)
		if err != nil {
			return nil, err
		}
		resp, err := c.HTTP.Transport.RoundTrip(req) //nolint:bodyclose // the context's end does
		if err != nil {
			return nil, err
		}
		lines := bufio.NewReaderSize(resp.Body, 512)
		return func() (string, error) { return lines.ReadString('\n') }, nil
	}
	return func(ctx context.Context) func(string) error {
		next, err := open(ctx)
		return func(text string) error {
			for line := ""; err == nil && !strings.Contains(line, text); {
				line, err = next()
			}
			return err
		}
	}
}
