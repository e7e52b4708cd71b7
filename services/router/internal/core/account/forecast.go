package account

import (
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/config"
)

// A Forecast keeps the accounts of calls that are only imagined, by a [Book]'s prices
// and budgets. Calls must come in the order of their times. It belongs to one goroutine.
type Forecast struct {
	zone     *time.Location
	day      *date
	outlooks map[meterID]*Outlook // by ids with "day" or "month" as the period
	// drawn holds, for today, the budgets that a key's call to a model draws on.
	drawn map[payer][]*Outlook
}

type payer struct {
	model *config.Model
	key   *access.Principal
}

// An Outlook is what the calls have asked of one budget.
type Outlook struct {
	limit
	// began is when the period's first call came.
	began        time.Time
	spent, asked int64
	peak         int64
	exhausted    bool

	// ExhaustedPeriods counts the periods in which it turned a call away, the first at ExhaustedAt.
	ExhaustedPeriods int
	ExhaustedAt      time.Time
}

// NewForecast returns a forecast with nothing spent.
func NewForecast(cfg *config.Config) *Forecast {
	return &Forecast{zone: cfg.Budgets.Timezone.Location(), outlooks: make(map[meterID]*Outlook), drawn: make(map[payer][]*Outlook)}
}

// Spend charges a call to every budget that covers it and returns its cost, in billionths
// of a dollar. If one of them has no room, it charges none and reports false.
func (f *Forecast) Spend(at time.Time, m *config.Model, key *access.Principal, tokens *tokensv1.TokenCounts) (nanoUSD int64, ok bool) {
	if f.day == nil || !at.Before(f.day.dayEnd) {
		f.day = dateOf(at, f.zone)
		clear(f.drawn)
	}
	outlooks, known := f.drawn[payer{m, key}]
	if !known {
		outlooks = f.draw(at, m, key)
		f.drawn[payer{m, key}] = outlooks
	}
	if m.Price != nil {
		nanoUSD = cost(m.Price, tokens)
	}
	amounts := [...]int64{tokensv1.BudgetUnit_BUDGET_UNIT_TOKENS: quotaTokens(m.Price, tokens), tokensv1.BudgetUnit_BUDGET_UNIT_USD: nanoUSD}
	ok = true
	for _, o := range outlooks {
		if o.unit == tokensv1.BudgetUnit_BUDGET_UNIT_USD && m.Price == nil {
			ok = false
		} else if amounts[o.unit] > o.amount-o.spent {
			ok = false
			o.turnAway(at, amounts[o.unit])
		}
	}
	if !ok {
		return 0, false
	}
	for _, o := range outlooks {
		o.spent += amounts[o.unit]
		o.ask(amounts[o.unit])
	}
	return nanoUSD, true
}

func (f *Forecast) draw(at time.Time, m *config.Model, key *access.Principal) (outlooks []*Outlook) {
	for _, l := range appendLimits(nil, m, key.Name, key.Budget, f.day) {
		id := l.meterID
		id.period = l.describe(0).Period
		o := f.outlooks[id]
		if o == nil {
			o = new(Outlook)
			f.outlooks[id] = o
		}
		if o.period != l.period {
			o.limit, o.began, o.spent, o.asked, o.exhausted = l, at, 0, 0, false
		}
		outlooks = append(outlooks, o)
	}
	return outlooks
}

func (o *Outlook) ask(amount int64) {
	o.asked = min(o.asked+amount, 1<<62-1)
	o.peak = max(o.peak, o.asked)
}

func (o *Outlook) turnAway(at time.Time, amount int64) {
	if o.ask(amount); o.exhausted {
		return
	}
	o.exhausted = true
	if o.ExhaustedPeriods++; o.ExhaustedAt.IsZero() {
		o.ExhaustedAt = at
	}
}

// Outlooks returns every budget of a policy's providers and of some keys, in no order,
// whether or not a call drew on it.
func (f *Forecast) Outlooks(cfg *config.Config, keys []*access.Principal) []*Outlook {
	if f.day == nil {
		f.day = dateOf(time.Now(), f.zone)
	}
	for _, p := range cfg.OrderedProviders() {
		for _, m := range p.Models {
			f.draw(f.day.start, m, new(access.Principal))
		}
	}
	for _, key := range keys {
		f.draw(f.day.start, &config.Model{Provider: new(config.Provider)}, key)
	}
	outlooks := make([]*Outlook, 0, len(f.outlooks))
	for _, o := range f.outlooks {
		outlooks = append(outlooks, o)
	}
	return outlooks
}

// Budget describes the budget, with the most that one period asked of it as spent.
func (o *Outlook) Budget() Budget { return o.describe(o.peak) }

// leastPace is the shortest time over which spending is taken for a rate.
const leastPace = time.Hour

// Projected returns when the budget would run out in its latest period, at the rate from
// that period's first call until end. It is zero if the budget would last.
func (o *Outlook) Projected(end time.Time) time.Time {
	if o.spent == 0 {
		return time.Time{}
	}
	left := float64(max(end.Sub(o.began), leastPace)) * float64(o.amount-o.spent) / float64(o.spent)
	if left >= float64(o.resets.Sub(end)) {
		return time.Time{}
	}
	return end.Add(time.Duration(left))
}
