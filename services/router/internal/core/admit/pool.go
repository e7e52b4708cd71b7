package admit

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/background"
)

const (
	// drawTime bounds the one wait that a frozen tokens service costs.
	drawTime = 400 * time.Millisecond
	// A router says that it is running every checkInGap, or probeGap while that fails.
	checkInGap = 10 * time.Second
	probeGap   = 200 * time.Millisecond
)

// Rates is the tokens service: itself in one process, or else its client.
type Rates interface {
	Draw(context.Context, *tokensv1.DrawRequest) (*tokensv1.DrawResponse, error)
}

// A Pool makes limits on requests a minute hold for all routers together. While the
// tokens service is out of reach, each router keeps to an equal part of each limit.
// A nil Pool leaves every limit to its router.
type Pool struct {
	rates    Rates
	routerID string
	log      *slog.Logger
	routers  atomic.Int64
	down     atomic.Bool
	fell     background.Bell

	stop    context.CancelFunc
	stopped sync.WaitGroup
}

// NewPool returns nil if rates is. The tokens service need not be up yet.
func NewPool(rates Rates, routerID string, log *slog.Logger) *Pool {
	if rates == nil {
		return nil
	}
	ctx, stop := context.WithCancel(context.Background())
	p := &Pool{rates: rates, routerID: routerID, log: log, fell: background.NewBell(), stop: stop}
	p.stopped.Go(func() { p.checkIn(ctx) })
	return p
}

// Close stops the background work.
func (p *Pool) Close() error {
	if p != nil {
		p.stop()
		p.stopped.Wait()
	}
	return nil
}

// Limiter is [NewLimiter], with the RPM shared by all limiters of the name, on any router.
func (p *Pool) Limiter(name string, limits Limits) *Limiter {
	l := NewLimiter(limits)
	if p != nil && l != nil {
		l.supply = &supply{pool: p, name: name}
	}
	return l
}

func (p *Pool) checkIn(ctx context.Context) {
	for ctx.Err() == nil {
		gap := probeGap
		if p.draw(ctx, new(tokensv1.DrawRequest)) != nil {
			gap = checkInGap
			if p.down.Swap(false) {
				p.log.Info("rpm limits are shared again")
			}
		}
		background.Pause(ctx, gap, p.fell)
	}
}

// draw returns nil if there was no answer.
func (p *Pool) draw(ctx context.Context, req *tokensv1.DrawRequest) *tokensv1.DrawResponse {
	brief, cancel := context.WithTimeout(ctx, drawTime)
	defer cancel()
	req.RouterId = p.routerID
	resp, err := p.rates.Draw(brief, req)
	if err == nil {
		p.routers.Store(resp.Routers)
		return resp
	}
	if ctx.Err() == nil && !p.down.Swap(true) {
		p.log.Warn("rpm limits cannot be shared; this router keeps to its part of each", "routers", max(p.routers.Load(), 1), "error", err)
		p.fell.Ring()
	}
	return nil
}

// part returns how much of a limit this router may use, and whether it must ask first.
func (p *Pool) part(rpm int) (_ int, ask bool) {
	if !p.down.Load() {
		return rpm, true
	}
	return max(rpm/int(max(p.routers.Load(), 1)), 1), false
}
