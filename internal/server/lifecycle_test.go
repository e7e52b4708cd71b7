package server_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	healthv1 "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/signalbox-router/signalbox/internal/server"
)

// busyFixture has one HTTP request and one gRPC call under way, both in work.
// Its services check, as they close, that both have returned.
func busyFixture(t *testing.T, drainTime time.Duration, work func(context.Context)) (*fixture, healthv1.Health_WatchClient, <-chan error) {
	f := newFixture(t, server.Options{Program: server.AllInOne, DrainTime: drainTime})
	var returned atomic.Int32
	began := make(chan struct{})
	f.handle = func(ctx context.Context, _ string) error {
		began <- struct{}{}
		work(ctx)
		returned.Add(1)
		return ctx.Err()
	}
	f.Handle("/work", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _ = f.handle(r.Context(), "") }))
	f.OnClose(func() error {
		if returned.Load() != 2 {
			return errors.New("a service was closed under a request")
		}
		return nil
	})
	conn := f.start(t)
	watch, err := healthv1.NewHealthClient(conn).Watch(t.Context(), &healthv1.HealthCheckRequest{})
	if err == nil {
		_, err = watch.Recv()
	}
	if err != nil {
		t.Fatal(err)
	}
	results := make(chan error, 2)
	go func() { results <- classify(conn, "hi") }()
	go func() {
		_, err := f.get("/work")
		results <- err
	}()
	<-began
	<-began
	return f, watch, results
}

func TestCloseLetsRequestsFinish(t *testing.T) {
	finish := make(chan struct{})
	f, watch, results := busyFixture(t, time.Hour, func(context.Context) { <-finish })
	closed := make(chan error)
	go func() { closed <- f.Close() }()
	if got, err := watch.Recv(); got.GetStatus() != healthv1.HealthCheckResponse_NOT_SERVING {
		t.Errorf("health while draining = %v, %v", got, err)
	}
	close(finish)
	// The watch is still open, and must not hold up the drain.
	if err := errors.Join(<-results, <-results, <-closed); err != nil {
		t.Error(err)
	}
}

func TestCloseCutsOffWhatOutstaysTheDrain(t *testing.T) {
	f, _, results := busyFixture(t, time.Millisecond, func(ctx context.Context) { <-ctx.Done() })
	if err := f.Close(); err != nil {
		t.Error(err)
	}
	if one, other := <-results, <-results; one == nil || other == nil {
		t.Error("a request that was cut off passed for answered")
	}
}

func TestServicesCloseOnceInReverse(t *testing.T) {
	f := newFixture(t, server.Options{Program: server.AllInOne})
	var order []string
	for _, name := range []string{"tokens", "router"} {
		f.OnClose(func() error {
			order = append(order, name)
			return errors.New(name)
		})
	}
	for range 2 {
		if err := f.Close(); err == nil || err.Error() != "router\ntokens" || !slices.Equal(order, []string{"router", "tokens"}) {
			t.Errorf("Close() = %v after closing %v", err, order)
		}
	}
}
