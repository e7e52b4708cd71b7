package main

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A sender makes the nth request, and checks its reply.
type sender func(n int) error

// A loader is a closed loop of callers. It never repeats a request's number.
type loader struct {
	callers int
	send    sender
	sent    atomic.Int64
}

// run returns how long each request took, or the first failure.
func (l *loader) run(d time.Duration) ([]time.Duration, error) {
	end := time.Now().Add(d)
	latencies, errs := make([][]time.Duration, l.callers), make([]error, l.callers)
	var callers sync.WaitGroup
	for i := range l.callers {
		callers.Go(func() {
			for more := true; more; more = errs[i] == nil && time.Now().Before(end) {
				began := time.Now()
				errs[i] = l.send(int(l.sent.Add(1)))
				latencies[i] = append(latencies[i], time.Since(began))
			}
		})
	}
	callers.Wait()
	return slices.Concat(latencies...), cmp.Or(errs...)
}

func median[T cmp.Ordered](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}
