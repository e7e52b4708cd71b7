package account

import (
	"context"
	"errors"
	"math"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
)

const (
	// roomWait bounds the wait for calls in flight to settle.
	roomWait = 3 * time.Second
	// leaseWait bounds the wait for the tokens service, so that the plan moves on within a second.
	leaseWait = 900 * time.Millisecond
)

// errNoLease means that the budget has room, which this router has yet to lease.
var errNoLease = errors.New("no lease")

// admit reserves a hold's share of every limit, or of none, and returns its output cap.
func (b *Book) admit(ctx context.Context, h *Hold, d demand, limits []limit) (int64, error) {
	price := h.model.Price
	for _, l := range limits {
		if l.unit == tokensv1.BudgetUnit_BUDGET_UNIT_USD && price == nil {
			return 0, &BudgetError{l.describe(0), ErrUnpriced}
		}
	}
	h.shares = make([]share, len(limits))

	b.mu.Lock()
	defer b.mu.Unlock()
	for i, l := range limits {
		m := b.meters[l.meterID]
		if m == nil {
			m = &meter{limit: l}
			b.meters[l.meterID] = m
		}
		m.exhausted = m.exhausted && l.amount <= m.amount
		m.amount, m.used = l.amount, h.start
		m.calls++
		h.shares[i] = share{meter: m, rate: worstRate(l.unit, price, d.input, d.choices)}
	}
	outputCap, err := b.wait(ctx, h, d)
	for _, s := range h.shares {
		if err != nil {
			s.calls--
			continue
		}
		s.held += s.reserved
		s.largest = max(s.largest, d.input)
		s.changed = true
	}
	return outputCap, err
}

// wait returns when the shares can be taken, or never will be in time. It is called,
// and returns, with the lock held.
func (b *Book) wait(ctx context.Context, h *Hold, d demand) (int64, error) {
	deadline := h.start.Add(roomWait)
	// A wait that used up the caller's time would leave none for the next target.
	if end, ok := ctx.Deadline(); ok && end.Sub(h.start) < 2*roomWait {
		deadline = h.start.Add(end.Sub(h.start) / 2)
	}
	for now := h.start; ; now = time.Now() {
		outputCap, m, err := plan(h.shares, d, now)
		switch {
		case err == nil:
			return outputCap, nil
		case errors.Is(err, ErrSpent):
			if m.refuse(d.input) {
				b.urgent.Ring()
			}
		case errors.Is(err, errNoLease) && now.Sub(h.start) < roomWait+leaseWait:
			err = b.awaitLease(ctx, h)
		case now.Before(deadline):
			b.awaitRoom(ctx, h, m, deadline.Sub(now))
			err = nil
		default:
			err = ErrBusy
		}
		switch {
		case ctx.Err() != nil:
			return 0, ctx.Err()
		case errors.Is(err, ErrDisk):
			return 0, err
		case err != nil:
			return 0, &BudgetError{m.describe(m.spent), err}
		}
	}
}

// plan picks an output cap and sizes the shares for it. If they cannot be taken
// now, it returns why not, and the meter that is in the way.
func plan(shares []share, d demand, now time.Time) (int64, *meter, error) {
	least := d.least(shares)
	var spent, tightest *meter
	room := int64(math.MaxInt64)
	for _, s := range shares {
		if s.rate.affords(s.left()) < least && (spent == nil || s.resets.After(spent.resets)) {
			spent = s.meter
		}
		if affords := s.rate.affords(s.available()); affords <= room {
			room, tightest = affords, s.meter
		}
	}
	if spent != nil {
		return 0, spent, ErrSpent
	}
	if room < least {
		return 0, tightest, ErrBusy
	}
	outputCap := d.fit(room, least, tightest.waiters)
	var short *meter
	for i := range shares {
		s := &shares[i]
		if s.reserved = s.rate.amount(outputCap); !s.covers(s.reserved, now) {
			short = s.meter
		}
	}
	if short != nil {
		return 0, short, errNoLease
	}
	return outputCap, nil, nil
}

// awaitLease has the next round ask for the shares.
func (b *Book) awaitLease(ctx context.Context, h *Hold) error {
	if b.stalled {
		return ErrUnreachable
	}
	r := b.next
	want := func(sign int64) {
		for _, s := range h.shares {
			s.wanted += sign * s.reserved
			s.changed = true
		}
	}
	want(1)
	defer want(-1)
	b.urgent.Ring()
	switch {
	case !b.sleep(ctx, h, r.done, leaseWait):
		b.stalled = b.stalled || ctx.Err() == nil && !r.finished()
		return ErrUnreachable
	case r.err != nil && !errors.Is(r.err, ErrDisk):
		return ErrUnreachable
	}
	return r.err
}

// awaitRoom waits for a settlement here, or for news of the other routers' leases.
func (b *Book) awaitRoom(ctx context.Context, h *Hold, m *meter, most time.Duration) {
	if b.freed == nil {
		b.freed = make(chan struct{})
	}
	if m.elsewhere > 0 {
		m.changed = true
		b.wake.Ring()
	}
	b.sleep(ctx, h, b.freed, most)
}

// sleep lets go of the lock, and reports whether done was closed in time.
func (b *Book) sleep(ctx context.Context, h *Hold, done <-chan struct{}, most time.Duration) bool {
	count := func(n int) {
		for _, s := range h.shares {
			s.waiters += n
		}
	}
	count(1)
	defer count(-1)
	b.mu.Unlock()
	defer b.mu.Lock()
	select {
	case <-done:
		return true
	case <-ctx.Done():
	case <-time.After(most):
	}
	return false
}

func (b *Book) wakeWaiters() {
	if b.freed != nil {
		close(b.freed)
		b.freed = nil
	}
}
