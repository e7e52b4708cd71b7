package rate_test

import (
	"crypto/rand"
	"database/sql"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database/databasetest"
	"github.com/signalbox-router/signalbox/services/tokens/internal/rate"
)

type request = tokensv1.DrawRequest

func open(t *testing.T, storage config.Storage) *rate.Service {
	return &rate.Service{DB: databasetest.Open(t, storage, rate.Schema)}
}

func draw(t *testing.T, s *rate.Service, req *request) *tokensv1.DrawResponse {
	t.Helper()
	resp, err := s.Draw(t.Context(), req)
	if err != nil {
		t.Error(err)
	}
	return resp
}

func TestWindowSlides(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		synctest.Test(t, func(t *testing.T) {
			s := open(t, storage)
			for _, step := range []struct {
				what       string
				after      time.Duration
				req        *request
				granted    int64
				retryAfter time.Duration
			}{
				{"the first", 0, &request{Name: "m", DrawId: "a", Want: 4}, 4, 0},
				{"its repeat", 0, &request{Name: "m", DrawId: "a", Want: 4}, 4, 0},
				{"to spare", 20 * time.Second, &request{Name: "m", DrawId: "b", Want: 1, Spare: 9}, 6, 0},
				{"full", 0, &request{Name: "m", DrawId: "c", Want: 1}, 0, 40 * time.Second},
				{"another limit", 0, &request{Name: "n", DrawId: "d", Want: 11}, 10, time.Minute},
				{"given back", 0, &request{Name: "m", DrawId: "e", Want: 3, Used: map[string]int64{"b": 4}}, 2, 40 * time.Second},
				{"only once", 0, &request{Name: "m", DrawId: "f", Want: 1, Used: map[string]int64{"b": 4}}, 0, 40 * time.Second},
				{"the last instant", 40*time.Second - 1, &request{Name: "m", DrawId: "g", Want: 1}, 0, 1},
				{"on the minute", 1, &request{Name: "m", DrawId: "h", Want: 5}, 4, 20 * time.Second},
				{"spare calls count a second longer", 20 * time.Second, &request{Name: "m", DrawId: "i", Want: 5}, 2, time.Second},
			} {
				time.Sleep(step.after)
				step.req.Rpm = 10
				if got := draw(t, s, step.req); got.GetGranted() != step.granted || got.GetRetryAfter().AsDuration() != step.retryAfter {
					t.Errorf("%s: got %v, want %d and a wait of %v", step.what, got, step.granted, step.retryAfter)
				}
			}
		})
	})
}

func TestReplicasShareOneWindow(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		var granted atomic.Int64
		var replicas sync.WaitGroup
		for range 3 {
			s := open(t, storage)
			replicas.Go(func() {
				for range 20 {
					granted.Add(draw(t, s, &request{Name: "m", Rpm: 51, DrawId: rand.Text(), Want: 2}).GetGranted())
				}
			})
		}
		replicas.Wait()
		if granted.Load() != 51 {
			t.Errorf("granted %d, want 51", granted.Load())
		}
	})
}

func TestSilentRoutersAndOldDrawsAreForgotten(t *testing.T) {
	databasetest.Both(t, func(t *testing.T, storage config.Storage) {
		synctest.Test(t, func(t *testing.T) {
			s := open(t, storage)
			draw(t, s, &request{RouterId: "a"})
			draw(t, s, &request{RouterId: "b"})
			if got := draw(t, s, &request{RouterId: "a", Name: "m", Rpm: 1, DrawId: "x", Want: 1}).GetRouters(); got != 2 {
				t.Errorf("%d routers, want 2", got)
			}
			time.Sleep(time.Minute)
			routers, draws := draw(t, s, &request{RouterId: "a"}).GetRouters(), -1
			err := s.DB.Read(t.Context(), func(tx *sql.Tx) error { return tx.QueryRow(`SELECT count(*) FROM rate_draws`).Scan(&draws) })
			if err != nil || routers != 1 || draws != 0 {
				t.Errorf("%d routers and %d draws are left (%v), want 1 and 0", routers, draws, err)
			}
		})
	})
}
