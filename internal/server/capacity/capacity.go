// Package capacity bounds the requests that a process has in flight, and the memory
// that their bodies and replies hold.
//
// Work that does not fit is refused at once, never queued. Memory is claimed as bytes
// arrive, and the last of it is kept for small requests, so neither a length that is only
// promised nor a crowd of large or slow callers can lock ordinary ones out.
package capacity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

const (
	// MaxBody is the size limit of one request.
	MaxBody = 32 << 20
	// ValueCost is what one value of a body takes once it is indexed and read.
	ValueCost = 64
	// small is the most that a claim may hold and still use the last of the memory.
	small = 256 << 10
)

// Limits are what a process may take on.
type Limits struct{ Requests, MemoryMiB uint }

// Defaults stand for limits that are zero.
var Defaults = Limits{Requests: 10_000, MemoryMiB: 1024}

// A Refusal is worded for the caller.
type Refusal struct {
	message string
	// Passing means that the same request may succeed a moment later.
	Passing bool
}

func (r *Refusal) Error() string { return r.message }

var (
	errCrowded   = &Refusal{"Signalbox has too many requests in flight (--max-requests); send this one again shortly", true}
	errNoMemory  = &Refusal{"Signalbox has no memory left for bodies and replies (--max-memory); send this request again shortly", true}
	errNeverFits = &Refusal{"the body, or the number of values in it, takes more memory than --max-memory allows one request", false}
	errTooLarge  = &Refusal{fmt.Sprintf("the body is larger than the limit of %d MiB", MaxBody>>20), false}
)

// A Gate counts what is in flight. It is safe for concurrent use.
type Gate struct {
	mostRequests, mostBytes      int64
	requests, bytes, connections atomic.Int64

	shed   metric.Int64Counter
	gauges metric.Registration
}

// New returns a gate, which reports metrics until it is closed.
func New(limits Limits) (*Gate, error) {
	g := &Gate{
		mostRequests: int64(min(cmp.Or(limits.Requests, Defaults.Requests), 1<<30)),
		mostBytes:    int64(min(cmp.Or(limits.MemoryMiB, Defaults.MemoryMiB), 1<<30)) << 20,
	}
	meter := otel.Meter("signalbox")
	shed, shedErr := meter.Int64Counter("signalbox.shed", metric.WithDescription("Requests and connections refused for overload, by the limit that they met."))
	requests, requestsErr := meter.Int64ObservableGauge("signalbox.inflight.requests", metric.WithDescription("Requests that count against --max-requests."))
	bytes, bytesErr := meter.Int64ObservableGauge("signalbox.inflight.bytes", metric.WithDescription("Bytes that count against --max-memory."))
	err := errors.Join(shedErr, requestsErr, bytesErr)
	if g.shed = shed; err == nil {
		g.gauges, err = meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
			o.ObserveInt64(requests, g.requests.Load())
			o.ObserveInt64(bytes, g.bytes.Load())
			return nil
		}, requests, bytes)
	}
	return g, err
}

// Close stops the metrics.
func (g *Gate) Close() error { return g.gauges.Unregister() }

// add raises a count unless that would pass its most.
func (g *Gate) add(count *atomic.Int64, n, most int64, limit string) bool {
	for now := count.Load(); now+n <= most; now = count.Load() {
		if count.CompareAndSwap(now, now+n) {
			return true
		}
	}
	g.shed.Add(context.Background(), 1, metric.WithAttributes(attribute.String("limit", limit)))
	return false
}

// A Claim is one request's share of a gate. It belongs to one goroutine at a time, and
// must be released.
type Claim struct {
	gate        *Gate
	held, reply int64
	entered     bool
}

// Claim returns a claim that holds nothing yet.
func (g *Gate) Claim() Claim { return Claim{gate: g} }

// Enter counts the request as in flight. Call it once its body has arrived, so that a
// slow sender takes no place.
func (c *Claim) Enter() *Refusal {
	if c.entered = c.gate.add(&c.gate.requests, 1, c.gate.mostRequests, "requests"); !c.entered {
		return errCrowded
	}
	return nil
}

// Take claims more bytes for the request.
func (c *Claim) Take(bytes int) *Refusal { return c.take(int64(bytes), c.gate.mostBytes/4*3) }

// Reply has the claim cover a reply of this size. A reply has been paid for, so it may
// go further than a request. A nil claim covers anything.
func (c *Claim) Reply(size int) bool {
	if c == nil || int64(size) <= c.reply {
		return true
	}
	if c.take(int64(size)-c.reply, c.gate.mostBytes/8*7) != nil {
		return false
	}
	c.reply = int64(size)
	return true
}

// Owe counts bytes that are held already, whether or not they fit. Others are refused in their place.
func (c *Claim) Owe(bytes int) {
	c.gate.bytes.Add(int64(bytes))
	c.held += int64(bytes)
}

func (c *Claim) take(bytes, mostIfLarge int64) *Refusal {
	g, most := c.gate, c.gate.mostBytes
	if c.held+bytes > small {
		most = mostIfLarge
	}
	switch {
	case bytes <= 0:
	case c.held+bytes > most:
		return errNeverFits
	case !g.add(&g.bytes, bytes, most, "memory"):
		return errNoMemory
	default:
		c.held += bytes
	}
	return nil
}

func (c *Claim) giveBack(bytes int64) {
	if bytes > 0 {
		c.gate.bytes.Add(-bytes)
		c.held -= bytes
	}
}

// Release gives back all that the claim holds.
func (c *Claim) Release() {
	c.giveBack(c.held)
	if c.entered {
		c.gate.requests.Add(-1)
	}
	c.reply, c.entered = 0, false
}
