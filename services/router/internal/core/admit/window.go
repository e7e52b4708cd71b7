package admit

import (
	"slices"
	"time"
)

// span is the length of the sliding window.
const span = time.Minute

// A window holds the calls admitted in the last minute, oldest first.
type window struct {
	rpm, tpm int // zero is no limit
	uses     []*use
	tokens   int
	// closed is until when other routers have taken all the room.
	closed time.Time
}

type use struct {
	at      time.Time
	tokens  int
	expired bool
}

func (w *window) expire(now time.Time) {
	for len(w.uses) > 0 && now.Sub(w.uses[0].at) >= span {
		w.tokens -= w.uses[0].tokens
		w.uses[0].expired = true
		w.uses[0], w.uses = nil, w.uses[1:]
	}
}

// wait returns how long until there is room for this many more calls and tokens.
// A call larger than the whole token limit gets an empty window to itself.
func (w *window) wait(now time.Time, calls, tokens int) time.Duration {
	w.expire(now)
	var ready time.Time
	latest := w.uses[max(len(w.uses)-w.rpm, 0):] // there are more if the limit was lowered
	if over := len(latest) + calls - w.rpm; w.rpm > 0 && over > 0 {
		// Calls not yet admitted leave the window a whole span after those they replace.
		laps, i := (over-1)/w.rpm, (over-1)%w.rpm
		ready = now
		if i < len(latest) {
			ready = latest[i].at
		}
		ready = ready.Add(time.Duration(laps+1) * span)
	}
	over := w.tokens + tokens - w.tpm
	for i := 0; w.tpm > 0 && over > 0 && i < len(w.uses); i++ {
		over -= w.uses[i].tokens
		if at := w.uses[i].at.Add(span); at.After(ready) {
			ready = at
		}
	}
	if w.closed.After(now) && w.closed.After(ready) {
		ready = w.closed
	}
	if ready.IsZero() {
		return 0
	}
	return ready.Sub(now)
}

func (w *window) add(now time.Time, tokens int) *use {
	if w.rpm == 0 && w.tpm == 0 {
		return nil
	}
	u := &use{at: now, tokens: tokens}
	w.uses = append(w.uses, u)
	w.tokens += tokens
	return u
}

// settle replaces a call's estimate with what it used.
func (w *window) settle(u *use, tokens int) {
	if u != nil && !u.expired {
		w.tokens += tokens - u.tokens
		u.tokens = tokens
	}
}

// remove forgets a call that was never made.
func (w *window) remove(u *use) {
	w.settle(u, 0)
	for i, other := range slices.Backward(w.uses) {
		if other == u {
			w.uses = slices.Delete(w.uses, i, i+1)
			return
		}
	}
}
