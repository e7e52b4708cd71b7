package admit

import "time"

// A Slot is one admitted call. End it with Release or Refund, once.
type Slot struct {
	limiter *Limiter
	use     *use
	// rpm, unless zero, is the limit to ask the supply about, and draw is its consent.
	rpm  int
	draw *draw
}

// Release ends a call that was made, and used this many tokens.
func (s Slot) Release(tokens int) { s.end(func(w *window) { w.settle(s.use, tokens) }) }

// Refund ends a call that was never made.
func (s Slot) Refund() {
	s.end(func(w *window) {
		w.remove(s.use)
		if s.draw != nil {
			s.limiter.supply.giveBack(s.draw)
			w.closed = time.Time{}
		}
	})
}

func (s Slot) end(update func(*window)) {
	l := s.limiter
	if l == nil {
		return
	}
	l.change(s.use, func() {
		l.running--
		update(&l.window)
	})
}

// change applies news of an admitted call, and lets in whoever fits after that.
func (l *Limiter) change(u *use, apply func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	apply()
	if l.asking == u {
		l.asking = nil
	}
	if len(l.queue) > 0 {
		l.dispatch(time.Now())
	}
}
