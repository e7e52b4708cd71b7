package account

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/services/router/internal/core/account/spool"
)

// An Ask describes an attempt that is about to start.
type Ask struct {
	Model *config.Model
	// KeyBudget holds the limits of the key that Row names.
	KeyBudget access.Budget
	// Input is an estimate of the input tokens that is never too low.
	Input int
	// MaxOutput is the caller's cap on each choice, thinking included; 0 is none.
	MaxOutput int
	// N is the number of choices; 0 is one.
	N int
	// Row is the attempt so far: request id, number, key, operation, target, facts,
	// rules version, releases and level. It stands if the router dies during the call.
	Row *tokensv1.Attempt
}

// A Hold is the right to make one attempt. It must end in Settle or Cancel; after
// the first of them, both do nothing. It belongs to one goroutine at a time.
type Hold struct {
	// MaxOutput is the cap to send to the provider; 0 means send none.
	MaxOutput int
	// Lowered means that MaxOutput is a budget's doing, and the caller should be told.
	Lowered bool

	book   *Book
	model  *config.Model
	day    *date
	start  time.Time
	shares []share
	ticket spool.Ticket
	ended  bool
}

// A share is a hold's part in one budget.
type share struct {
	*meter
	rate     rate
	reserved int64
}

// Reserve sets aside the most that an attempt could use, and writes that to disk.
// For a free local model with no quota of its own, it does neither and cannot fail.
//
// It may wait up to three seconds for calls in flight to give back what they did not
// use. It fails with a [*BudgetError], [ErrDisk] or the context's error.
func (b *Book) Reserve(ctx context.Context, ask Ask) (*Hold, error) {
	now := time.Now()
	h := &Hold{MaxOutput: ask.MaxOutput, book: b, model: ask.Model, day: b.today(now), start: now}
	var room [8]limit
	limits := appendLimits(room[:0], ask.Model, ask.Row.Key, ask.KeyBudget, h.day)
	if len(limits) == 0 && isFree(ask.Model) {
		return h, nil
	}
	d := newDemand(ask)
	outputCap := min(d.output, defaultCap)
	if len(limits) > 0 {
		var err error
		if outputCap, err = b.admit(ctx, h, d, limits); err != nil {
			return nil, err
		}
		if outputCap < d.output || d.imposed {
			h.MaxOutput, h.Lowered = int(outputCap), true
		}
	}
	if err := h.write(ask.Row, &tokensv1.TokenCounts{Input: d.input, Output: outputCap * d.choices}); err != nil && !isFree(ask.Model) {
		h.Cancel()
		return nil, fmt.Errorf("%w: %w", ErrDisk, err)
	}
	b.wake.Ring()
	return h, nil
}

// write spools the row that stands if the hold is never settled.
func (h *Hold) write(row *tokensv1.Attempt, worst *tokensv1.TokenCounts) (err error) {
	b := h.book
	b.describe(row, h.model, h.start)
	outcome, tokens, estimated := row.Outcome, row.Tokens, row.Estimated
	row.Outcome, row.Tokens, row.Estimated = tokensv1.Outcome_OUTCOME_LOST, worst, true
	row.Charge = b.charge(h.model, row, h.day)
	row.Charge.SavingNanoUsd = 0
	for _, s := range h.shares {
		if s.unit == tokensv1.BudgetUnit_BUDGET_UNIT_USD {
			row.Charge.CostNanoUsd = s.reserved
		}
	}
	b.encode(row, func(data []byte) { h.ticket, err = b.spool.Reserve(data) })
	row.Outcome, row.Tokens, row.Estimated, row.Charge = outcome, tokens, estimated, nil
	return err
}

// Settle records how the attempt ended, and gives back what it did not use. Call it
// before the reply ends, with the row's outcome and its tokens, counted or estimated.
//
// It fills in the provider, model, host, locality, policy hash and charge, and the
// time and latency if they are unset. It keeps no reference to the row.
func (h *Hold) Settle(row *tokensv1.Attempt) {
	if h.ended {
		return
	}
	b := h.book
	b.describe(row, h.model, h.start)
	if row.Latency == nil {
		row.Latency = durationpb.New(time.Since(h.start))
	}
	row.Charge = b.charge(h.model, row, h.day)
	b.encode(row, func(data []byte) {
		h.end(row.Charge, func() { b.spool.Append(data, h.ticket) })
	})
}

// Cancel ends a hold whose call was never sent. It leaves no row.
func (h *Hold) Cancel() {
	if h.ended {
		return
	}
	h.end(nil, func() {
		if h.ticket != 0 {
			h.book.spool.Cancel(h.ticket)
		}
	})
}

// end writes and charges in one step, so that a claim sees both or neither.
func (h *Hold) end(c *tokensv1.Charge, write func()) {
	h.ended = true
	b := h.book
	defer b.wake.Ring()
	if len(h.shares) == 0 {
		write()
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	write()
	for _, s := range h.shares {
		if s.unit == tokensv1.BudgetUnit_BUDGET_UNIT_USD {
			s.settle(s.reserved, c.GetCostNanoUsd())
		} else {
			s.settle(s.reserved, c.GetQuotaTokens())
		}
	}
	b.wakeWaiters()
}
