package admit_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/core/admit"
)

// rates is the tokens service, with one window and a millisecond's latency.
type rates struct {
	frozen atomic.Bool

	mu      sync.Mutex
	routers int64
	draws   int
	grants  []grant
}

type grant struct {
	id      string
	calls   int64
	expires time.Time
}

func (r *rates) Draw(ctx context.Context, req *tokensv1.DrawRequest) (*tokensv1.DrawResponse, error) {
	if r.frozen.Load() {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	time.Sleep(time.Millisecond)
	r.mu.Lock()
	defer r.mu.Unlock()
	if req.Name == "" {
		return &tokensv1.DrawResponse{Routers: r.routers}, nil
	}
	r.draws++
	room, wait := req.Rpm, time.Minute
	r.grants = slices.DeleteFunc(r.grants, func(g grant) bool { return g.calls == 0 || time.Until(g.expires) <= 0 })
	for i := range r.grants {
		g := &r.grants[i]
		if used, ok := req.Used[g.id]; ok {
			g.calls = min(g.calls, used)
		}
		room, wait = room-g.calls, min(wait, time.Until(g.expires))
	}
	g := grant{req.DrawId, min(req.Want+req.Spare, room), time.Now().Add(time.Minute)}
	if g.calls > req.Want {
		g.expires = g.expires.Add(time.Second)
	}
	r.grants = append(r.grants, g)
	return &tokensv1.DrawResponse{Granted: g.calls, RetryAfter: durationpb.New(wait), Routers: r.routers}, nil
}

func share(t *testing.T, routers int, limits admit.Limits) (*rates, []*admit.Limiter) {
	r, limiters := &rates{routers: int64(routers)}, make([]*admit.Limiter, routers)
	for i := range limiters {
		pool := admit.NewPool(r, fmt.Sprint(i), slog.New(slog.DiscardHandler))
		t.Cleanup(func() { pool.Close() })
		limiters[i] = pool.Limiter("model", limits)
	}
	time.Sleep(time.Second)
	return r, limiters
}

// admitted makes calls that will not wait, and counts those that get through.
func admitted(t *testing.T, l *admit.Limiter, calls int) (n int) {
	for range calls {
		if slot, err := l.Acquire(t.Context(), admit.Rank{}, 0, 0); err == nil {
			slot.Release(0)
			n++
		}
	}
	return n
}

func TestRoutersTogetherFillEachMinuteAndNoMore(t *testing.T) {
	for seed, rpm := range []int{1, 15, 200, 3000} {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 8))
			_, routers := share(t, 3, admit.Limits{RPM: rpm, Queue: 5})
			var mu sync.Mutex
			var made []time.Time
			var calls sync.WaitGroup
			for end := time.Now().Add(3 * time.Minute); time.Now().Before(end); {
				time.Sleep(time.Duration(random.Int64N(int64(30 * time.Second / time.Duration(rpm)))))
				l, patience, refund := routers[random.IntN(3)], time.Duration(random.IntN(3))*time.Second, random.IntN(10) == 0
				calls.Go(func() {
					slot, err := l.Acquire(t.Context(), admit.Rank{}, 0, patience)
					if err != nil || refund {
						slot.Refund()
						return
					}
					slot.Release(0)
					mu.Lock()
					defer mu.Unlock()
					made = append(made, time.Now())
				})
			}
			calls.Wait()
			time.Sleep(2 * time.Second)
			for i := rpm; i < len(made); i++ {
				if span := made[i].Sub(made[i-rpm]); span < time.Minute {
					t.Fatalf("%d calls in %v, at rpm %d", rpm+1, span, rpm)
				}
			}
			if len(made) < 3*rpm*9/10 {
				t.Errorf("only %d calls in three minutes, at rpm %d", len(made), rpm)
			}
		})
	}
}

func TestRoomThatAnotherRouterFreesGoesByRank(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, routers := share(t, 2, admit.Limits{RPM: 4, Queue: 4})
		for range 4 {
			admitted(t, routers[0], 1)
			time.Sleep(10 * time.Second)
		}
		_, err := routers[1].Acquire(t.Context(), admit.Rank{}, 0, time.Second)
		if busy, ok := errors.AsType[*admit.Busy](err); !ok || busy.RetryAfter.Round(time.Second) != 20*time.Second {
			t.Errorf("got %#v, want a wait of 20s", err)
		}
		served := make(chan int)
		for i, severity := range []int{admit.Routine, admit.Routine, admit.Critical} {
			go func() {
				if _, err := routers[1].Acquire(t.Context(), admit.Rank{Severity: severity}, 0, time.Minute); err != nil {
					t.Error(err)
				}
				served <- i
			}()
			synctest.Wait()
		}
		if order := []int{<-served, <-served, <-served}; !slices.Equal(order, []int{2, 0, 1}) {
			t.Errorf("served in the order %v", order)
		}
	})
}

func TestCallThatWasNeverMadeLeavesItsPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, routers := share(t, 2, admit.Limits{RPM: 1})
		for range 3 {
			slot, err := routers[0].Acquire(t.Context(), admit.Rank{}, 0, 0)
			if err != nil {
				t.Fatal(err)
			}
			slot.Refund()
		}
		time.Sleep(time.Second)
		if n := admitted(t, routers[1], 2); n != 1 {
			t.Errorf("the other router made %d calls, want 1", n)
		}
	})
}

func TestFrozenServiceCostsOneWaitAndSplitsTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service, routers := share(t, 3, admit.Limits{RPM: 12})
		service.frozen.Store(true)
		for _, l := range routers {
			began := time.Now()
			if n := admitted(t, l, 12); n != 4 || time.Since(began) > 500*time.Millisecond {
				t.Errorf("a router made %d calls in %v, want 4 at once", n, time.Since(began))
			}
		}
		service.frozen.Store(false)
		time.Sleep(time.Minute)
		if n := admitted(t, routers[0], 20); n != 12 {
			t.Errorf("after the outage a router made %d calls, want 12", n)
		}
	})
}

func TestDrawsAreFewOrNone(t *testing.T) {
	for _, tt := range []struct {
		name   string
		limits admit.Limits
		most   int
	}{
		{"no rpm", admit.Limits{Concurrency: 1}, 0},
		{"a large limit", admit.Limits{RPM: 600_000}, 20},
		{"a spent limit", admit.Limits{RPM: 3}, 3},
	} {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				service, routers := share(t, 1, tt.limits)
				admitted(t, routers[0], 5000)
				time.Sleep(2 * time.Second)
				service.mu.Lock()
				defer service.mu.Unlock()
				var counted int64
				for _, g := range service.grants {
					counted += g.calls
				}
				if want := int64(min(tt.limits.RPM, 5000)); service.draws > tt.most || counted != want {
					t.Errorf("%d draws counted %d calls, want at most %d and %d", service.draws, counted, tt.most, want)
				}
			})
		})
	}
}
