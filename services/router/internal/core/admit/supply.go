package admit

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

const (
	// spareTime is how long calls that were drawn ahead of need may be used.
	spareTime = time.Second
	// A draw adds at most this fraction of the limit to spare, so small limits are exact.
	spareParts = 600
)

// A supply draws one limit's calls from the tokens service. One draw is under way at
// a time, for all who came during the one before.
type supply struct {
	pool *Pool
	name string

	mu      sync.Mutex
	rpm     int64
	drawing bool
	next    *draw // nil when there is nothing to ask or tell
	stock   *draw // the latest that was granted calls to spare
	// demand counts the calls of the second that began at since, and of the one before.
	demand [2]int64
	since  time.Time
}

type draw struct {
	id   string
	want int64
	// news holds how many calls were made of earlier draws, for those not used up.
	news map[string]int64
	done chan struct{}

	// left is what has not been handed out, and used what has and was not given back.
	left, used int64
	lapses     time.Time
	retryAfter time.Duration
}

// take returns the draw that a call is counted in. Otherwise it says how long until
// there is room, which is zero if the tokens service gave no answer.
func (s *supply) take(rpm int) (*draw, time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	s.rpm = int64(rpm)
	s.count(now)
	if d := s.stock; d != nil && d.left > 0 && now.Before(d.lapses) {
		d.left--
		d.used++
		return d, 0
	}
	d := s.upcoming()
	place := d.want
	d.want++
	s.mu.Unlock()
	<-d.done
	s.mu.Lock()
	if place < d.want {
		return d, 0
	}
	return nil, d.retryAfter
}

func (s *supply) count(now time.Time) {
	switch age := now.Sub(s.since); {
	case age >= 2*spareTime:
		s.demand, s.since = [2]int64{}, now
	case age >= spareTime:
		s.demand, s.since = [2]int64{0, s.demand[0]}, now
	}
	s.demand[0]++
}

// giveBack frees the place of a call that was never made.
func (s *supply) giveBack(d *draw) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d.used--
	s.upcoming().news[d.id] = d.used + d.left
}

func (s *supply) lapse(d *draw) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d.left > 0 {
		d.left = 0
		s.upcoming().news[d.id] = d.used
	}
}

func (s *supply) upcoming() *draw {
	if s.next == nil {
		s.next = &draw{id: rand.Text(), news: make(map[string]int64), done: make(chan struct{})}
	}
	if !s.drawing {
		s.drawing = true
		go s.run()
	}
	return s.next
}

func (s *supply) run() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.next != nil {
		d := s.next
		s.next = nil
		s.send(d)
		close(d.done)
	}
	s.drawing = false
}

// send lets go of the lock meanwhile, and cuts the draw's want to what was granted.
func (s *supply) send(d *draw) {
	req := &tokensv1.DrawRequest{Name: s.name, Rpm: s.rpm, DrawId: d.id, Want: d.want, Used: d.news}
	if d.want > 0 {
		req.Spare = min(max(s.demand[0]+s.demand[1]-d.want, 0), s.rpm/spareParts)
	}
	// Timed from before the call, so that a router that froze during it has no stock left.
	d.lapses = time.Now().Add(spareTime)
	var resp *tokensv1.DrawResponse
	if !s.pool.down.Load() {
		s.mu.Unlock()
		resp = s.pool.draw(context.Background(), req)
		s.mu.Lock()
	}
	d.want = min(d.want, resp.GetGranted())
	d.used, d.left, d.retryAfter = d.want, resp.GetGranted()-d.want, resp.GetRetryAfter().AsDuration()
	if d.left > 0 {
		s.stock = d
		time.AfterFunc(time.Until(d.lapses), func() { s.lapse(d) })
	}
}
