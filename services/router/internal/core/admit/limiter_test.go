package admit_test

import (
	"context"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/signalbox-router/signalbox/services/router/internal/core/admit"
)

func TestNoMinuteEverHoldsMoreThanTheLimits(t *testing.T) {
	for seed := range uint64(30) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			limits := admit.Limits{RPM: 1 + random.IntN(20), TPM: 100 + random.IntN(1000), Concurrency: 1 + random.IntN(4), Queue: random.IntN(12)}
			l := admit.NewLimiter(limits)
			type call struct {
				at     time.Time
				tokens int
			}
			var mu sync.Mutex
			var made []call
			var running int
			var all sync.WaitGroup
			for range 200 {
				time.Sleep(time.Duration(random.IntN(4000)) * time.Millisecond)
				tokens, rank := 1+random.IntN(100), admit.Rank{Severity: random.IntN(3)}
				patience, leaves, takes := seconds(random, 90), seconds(random, 120), seconds(random, 8)
				all.Go(func() {
					ctx, cancel := context.WithTimeout(t.Context(), leaves)
					defer cancel()
					began := time.Now()
					slot, err := l.Acquire(ctx, rank, tokens, patience)
					if waited := time.Since(began); waited > min(patience, leaves) {
						t.Errorf("a call waited %v, with patience for %v", waited, patience)
					}
					if err != nil {
						return
					}
					mu.Lock()
					made = append(made, call{time.Now(), tokens})
					requests, spent := 0, 0
					for _, c := range made {
						if time.Since(c.at) < time.Minute {
							requests, spent = requests+1, spent+c.tokens
						}
					}
					if running++; running > limits.Concurrency || requests > limits.RPM || spent > limits.TPM {
						t.Errorf("%d running, %d requests and %d tokens, under %+v", running, requests, spent, limits)
					}
					mu.Unlock()
					time.Sleep(takes)
					mu.Lock()
					running--
					mu.Unlock()
					slot.Release(tokens)
				})
			}
			all.Wait()
			time.Sleep(time.Minute)
			if _, err := l.Acquire(t.Context(), admit.Rank{}, 1, 0); err != nil || l.Waiting() > 0 || len(made) == 0 {
				t.Errorf("after %d calls, capacity was not given back: %v", len(made), err)
			}
		})
	}
}

func seconds(random *rand.Rand, most int) time.Duration {
	return time.Duration(random.IntN(most)) * time.Second
}

func TestOnlyWhatWasUsedCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := admit.NewLimiter(admit.Limits{RPM: 2, TPM: 100})
		acquire := func(tokens int) (admit.Slot, error) { return l.Acquire(t.Context(), admit.Rank{}, tokens, 0) }
		neverMade, _ := acquire(100)
		neverMade.Refund()
		smaller, err := acquire(100)
		if smaller.Release(10); err != nil {
			t.Fatal(err)
		}
		if _, err := acquire(91); err == nil {
			t.Error("101 tokens were let through")
		}
		if _, err := acquire(90); err != nil {
			t.Error(err)
		}
	})
}
