package fake

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// A Call is a request and what became of it.
type Call struct {
	Request
	At time.Time
	// Rejected is the error message for a request that the real service would
	// turn down. It is empty for a valid request, also one that met a Fault.
	Rejected string
	Fault    Fault
	// Status is the HTTP status sent, or 0 if none has been.
	Status int
	// Usage is the counts that ended the reply, as far as the kind reports them,
	// or nil if there were none.
	Usage *Usage
	// HungUp is when the caller left before the end of the reply, or zero.
	HungUp time.Time
	// Done says that the fake has nothing more to decide or send but the last bytes.
	Done bool
}

// Calls returns the chat, embed and count calls so far, in order of arrival.
func (p *Provider) Calls() []Call {
	return p.snapshot(func(c *Call) bool { return c.Op != Lookup })
}

// Lookups returns the requests that [Provider.Calls] leaves out.
func (p *Provider) Lookups() []Call {
	return p.snapshot(func(c *Call) bool { return c.Op == Lookup })
}

// Rejections returns every request that the real service would turn down.
func (p *Provider) Rejections() []Call {
	return p.snapshot(func(c *Call) bool { return c.Rejected != "" })
}

func (p *Provider) snapshot(keep func(*Call) bool) []Call {
	p.mu.Lock()
	defer p.mu.Unlock()
	var calls []Call
	for _, c := range p.log {
		if keep(c) {
			calls = append(calls, *c)
		}
	}
	return calls
}

// Usage sums the counts that all calls so far reported.
func (p *Provider) Usage() Usage {
	var sum Usage
	for _, c := range p.snapshot(func(c *Call) bool { return c.Usage != nil }) {
		sum.Input += c.Usage.Input
		sum.Output += c.Usage.Output
		sum.Cached += c.Usage.Cached
		sum.CacheWrite += c.Usage.CacheWrite
		sum.Reasoning += c.Usage.Reasoning
	}
	return sum
}

// MaxInFlight returns the most chat, embed and count calls that were ever open at once.
func (p *Provider) MaxInFlight() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.maxInFlight
}

// AwaitCalls waits until n calls have arrived. Call it from the test's goroutine.
func (p *Provider) AwaitCalls(n int) []Call {
	p.t.Helper()
	return p.await("too few calls arrived", func(calls []Call) bool { return len(calls) >= n })
}

// AwaitIdle waits until every call so far is done. Call it from the test's goroutine.
func (p *Provider) AwaitIdle() []Call {
	p.t.Helper()
	return p.await("a call is still open", func(calls []Call) bool {
		return !slices.ContainsFunc(calls, func(c Call) bool { return !c.Done })
	})
}

func (p *Provider) await(complaint string, ready func([]Call) bool) []Call {
	p.t.Helper()
	const patience = 20 * time.Second
	for start := time.Now(); ; time.Sleep(2 * time.Millisecond) {
		calls := p.Calls()
		if ready(calls) {
			return calls
		}
		if time.Since(start) > patience {
			p.t.Fatalf("fake %s: after %v and %d calls, %s", p.Kind, patience, len(calls), complaint)
		}
	}
}

// Received reports whether text was in the URL, headers or body of any request,
// valid or not, whole or broken off. URL and JSON escapes do not hide it.
func (p *Provider) Received(text string) bool {
	return slices.ContainsFunc(p.snapshot(func(*Call) bool { return true }), func(c Call) bool {
		uri, _ := url.QueryUnescape(c.URI)
		head := []string{c.Method, c.URI, uri}
		for name, values := range c.Header {
			head = append(append(head, name), values...)
		}
		return strings.Contains(strings.Join(head, "\n"), text) || holds(c.Body, text)
	})
}

// holds looks through JSON escapes, also those of JSON inside a string, as
// OpenAI's tool arguments are.
func holds(data []byte, text string) bool {
	if bytes.Contains(data, []byte(text)) {
		return true
	}
	if !bytes.ContainsRune(data, '\\') {
		return false
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		token, err := dec.ReadToken()
		if err != nil {
			return false
		}
		if token.Kind() == '"' && holds([]byte(token.String()), text) {
			return true
		}
	}
}
