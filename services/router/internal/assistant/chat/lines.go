package chat

import (
	"context"
	"sync"
)

// A name tells a conversation from those of all keys.
type name struct{ owner, id string }

// lines lets one router's messages into a conversation in the order of their arrival.
type lines struct {
	mu   sync.Mutex
	open map[name]*line
}

type line struct {
	front  chan struct{} // a channel serves its senders in order
	length int
}

// join waits for the front of a conversation's line, which the caller must then leave.
func (ls *lines) join(ctx context.Context, n name) (leave func(), err error) {
	ls.mu.Lock()
	if ls.open == nil {
		ls.open = make(map[name]*line)
	}
	l := ls.open[n]
	if l == nil {
		l = &line{front: make(chan struct{}, 1)}
		ls.open[n] = l
	}
	l.length++
	ls.mu.Unlock()

	forget := func() {
		ls.mu.Lock()
		defer ls.mu.Unlock()
		if l.length--; l.length == 0 {
			delete(ls.open, n)
		}
	}
	select {
	case l.front <- struct{}{}:
		return func() { <-l.front; forget() }, nil
	case <-ctx.Done():
		forget()
		return nil, ctx.Err()
	}
}
