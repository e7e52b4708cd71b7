// Package safety checks what a model says, and what a user asks of it.
//
// A [Watch] refuses an answer that holds a credential which was not in the request, or a match of a
// denied pattern. Its verdict does not depend on where a stream was cut, and a caller that withholds
// what [Watch.Held] says never releases a byte of what is refused. [Injection] recognises a user's
// own attempt to override the model's instructions. Both prefer missing a case to refusing honest work.
package safety

import (
	"slices"
	"sync"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive"
)

// The channels of an answer. Each is checked as a text of its own.
const (
	Text      = 0 // the answer
	Reasoning = 1
	ToolCall  = 2 // ToolCall+n carries the arguments of call n, as JSON text
)

// A Checker holds the rules for output. It is safe for concurrent use.
type Checker struct {
	scanner *sensitive.Scanner
	deny    *denyList // nil when nothing is denied
	watches sync.Pool
}

// New returns a Checker that refuses credentials, except what scanner exempts, and matches of the
// deny patterns, which are in the syntax of the regexp package.
func New(scanner *sensitive.Scanner, deny []string) (*Checker, error) {
	list, err := compileDeny(deny)
	if err != nil {
		return nil, err
	}
	c := &Checker{scanner: scanner, deny: list}
	c.watches.New = func() any { return &Watch{checker: c, byID: map[int]int{}} }
	return c, nil
}

// Watch begins the check of one answer. InRequest is called only with a credential found in the
// answer, and says whether the request held it too. It must not keep its argument.
func (c *Checker) Watch(inRequest func(secret []byte) bool) *Watch {
	w := c.watches.Get().(*Watch)
	w.inRequest = inRequest
	return w
}

// A Watch checks one answer, whole or streamed. It is not safe for concurrent use.
type Watch struct {
	checker   *Checker
	inRequest func(secret []byte) bool
	channels  []channel
	byID      map[int]int // indexes into channels; ids come from a provider, and may be anything
	current   *channel
	refused   bool
	finished  bool
}

// Write adds output to a channel. It does not keep text.
func (w *Watch) Write(channel int, text []byte) {
	ch := w.find(channel)
	if ch == nil {
		ch = w.open(channel)
	}
	ch.written += len(text)
	w.refused = w.refused || ch.write(text, w.inRequest)
}

// Check reports whether the output so far is refused. A refusal is final.
func (w *Watch) Check() (refused bool) { return w.refused }

// Held returns how many of the last bytes written to a channel must not be released yet, because
// they could still become part of a match. It never reaches back into what was releasable before,
// and never cuts a character or a JSON escape. It is everything after a refusal, and 0 after a
// Finish that passed.
func (w *Watch) Held(channel int) int {
	ch := w.find(channel)
	switch {
	case ch == nil:
		return 0
	case w.refused:
		return ch.written
	case w.finished:
		return 0
	}
	return ch.held()
}

// Finish ends the answer and returns the verdict on all of it.
func (w *Watch) Finish() (refused bool) {
	for i := 0; i < len(w.channels) && !w.refused && !w.finished; i++ {
		w.refused = w.channels[i].finish(w.inRequest)
	}
	w.finished = true
	return w.refused
}

// Release gives the Watch back for reuse. It must not be used afterwards.
func (w *Watch) Release() {
	clear(w.byID)
	*w = Watch{checker: w.checker, channels: w.channels[:0], byID: w.byID}
	w.checker.watches.Put(w)
}

func (w *Watch) find(id int) *channel {
	if w.current == nil || w.current.id != id {
		i, ok := w.byID[id]
		if !ok {
			return nil
		}
		w.current = &w.channels[i]
	}
	return w.current
}

func (w *Watch) open(id int) *channel {
	n := len(w.channels)
	w.channels = slices.Grow(w.channels, 1)[:n+1] // keeps the buffers of an earlier answer
	w.byID[id] = n
	w.current = &w.channels[n]
	w.current.reset(id, w.checker)
	return w.current
}
