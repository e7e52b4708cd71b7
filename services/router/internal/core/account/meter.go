package account

import (
	"math"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/calendar"
	"github.com/signalbox-router/signalbox/internal/config"
)

// spareShare is the part of what is left that a router leases ahead of need. It is
// all that a router can strand, beyond its calls in flight, by vanishing with its disk.
const spareShare = 32

// A date names one day and its month.
type date struct {
	day, month              string
	start, dayEnd, monthEnd time.Time
}

func (b *Book) today(now time.Time) *date {
	if c := b.date.Load(); c != nil && !now.Before(c.start) && now.Before(c.dayEnd) {
		return c
	}
	c := dateOf(now, b.cfg.Budgets.Timezone.Location())
	b.date.Store(c)
	return c
}

func dateOf(now time.Time, zone *time.Location) *date {
	local := now.In(zone)
	day, month := calendar.Day.Of(local), calendar.Month.Of(local)
	return &date{day: day.String(), month: month.String(), start: now, dayEnd: day.End, monthEnd: month.End}
}

// A meterID names one budget in one period.
type meterID struct {
	scope        tokensv1.BudgetScope
	unit         tokensv1.BudgetUnit
	name, period string
}

// A limit is a budget that applies to a call.
type limit struct {
	meterID
	amount  int64
	monthly bool
	resets  time.Time
}

// appendLimits adds the budgets that a call to m must fit.
func appendLimits(limits []limit, m *config.Model, key string, keyBudget access.Budget, c *date) []limit {
	p := m.Provider
	budget := access.Budget{DailyUSD: p.DailyUSD, MonthlyUSD: p.MonthlyUSD}
	if p.DailyQuota.Limited {
		budget.DailyTokens = &p.DailyQuota.Tokens
	}
	if p.MonthlyQuota.Limited {
		budget.MonthlyTokens = &p.MonthlyQuota.Tokens
	}
	if isFree(m) {
		budget.DailyUSD, budget.MonthlyUSD, keyBudget = nil, nil, access.Budget{}
	}
	limits = c.appendBudget(limits, tokensv1.BudgetScope_BUDGET_SCOPE_PROVIDER, p.Name, budget)
	return c.appendBudget(limits, tokensv1.BudgetScope_BUDGET_SCOPE_KEY, key, keyBudget)
}

func (c *date) appendBudget(limits []limit, scope tokensv1.BudgetScope, name string, b access.Budget) []limit {
	add := func(period string, resets time.Time, monthly bool, tokens *int64, usd *float64) {
		if tokens != nil {
			id := meterID{scope, tokensv1.BudgetUnit_BUDGET_UNIT_TOKENS, name, period}
			limits = append(limits, limit{id, min(*tokens, 1<<62), monthly, resets})
		}
		if usd != nil {
			id := meterID{scope, tokensv1.BudgetUnit_BUDGET_UNIT_USD, name, period}
			limits = append(limits, limit{id, whole(math.Round(*usd * config.NanoPerUSD)), monthly, resets})
		}
	}
	add(c.day, c.dayEnd, false, b.DailyTokens, b.DailyUSD)
	add(c.month, c.monthEnd, true, b.MonthlyTokens, b.MonthlyUSD)
	return limits
}

func (l limit) describe(spent int64) Budget {
	b := Budget{Scope: "provider", Name: l.name, Period: "day", Unit: "tokens", Limit: float64(l.amount), Spent: float64(spent), Resets: l.resets}
	if l.scope == tokensv1.BudgetScope_BUDGET_SCOPE_KEY {
		b.Scope = "key"
	}
	if l.monthly {
		b.Period = "month"
	}
	if l.unit == tokensv1.BudgetUnit_BUDGET_UNIT_USD {
		b.Unit, b.Limit, b.Spent = "usd", b.Limit/config.NanoPerUSD, b.Spent/config.NanoPerUSD
	}
	return b
}

// A meter is this router's view of one budget, guarded by the Book's lock.
//
// Safety rests on lease alone: the tokens service has set that much aside, and calls
// start only while held fits in it. The other figures may be a moment old, and only
// decide whether to ask for more, lower a cap, wait or refuse.
type meter struct {
	limit
	lease   int64
	expires time.Time
	// held is the part of the lease that calls in flight have reserved.
	held int64
	// spent is the whole budget's use, and unreported the part of it that this router
	// has charged since it drew up its last claim.
	spent, unreported int64
	// elsewhere is what other routers have leased.
	elsewhere int64

	calls   int   // holds and waiters, which keep the meter alive
	waiters int   // calls that have not been admitted yet
	wanted  int64 // what those of them that only lack a lease need
	largest int64 // the largest input admitted so far

	used      time.Time
	changed   bool // since the last claim
	exhausted bool
}

func (m *meter) left() int64      { return m.amount - m.spent }
func (m *meter) available() int64 { return m.left() - m.elsewhere - m.held }

func (m *meter) covers(amount int64, now time.Time) bool {
	return amount <= m.lease-m.held && now.Before(m.expires)
}

func (m *meter) settle(reserved, charged int64) {
	m.held -= reserved
	m.lease -= charged
	m.spent += charged
	m.unreported += charged
	m.calls--
	m.changed = true
}

// refuse notes that a call did not fit. Spending seldom ends at exactly 100%, so a
// budget also counts as exhausted when it turns away a call of an ordinary size.
func (m *meter) refuse(input int64) (news bool) {
	used := float64(m.spent) / float64(m.amount)
	if m.exhausted || used < 0.7 || used < 0.85 && input > m.largest {
		return false
	}
	m.exhausted, m.changed = true, true
	return true
}

// claim gives back the part of the lease that is not needed, or asks for more.
func (m *meter) claim(closing bool) *tokensv1.Claim {
	target := m.held
	if !closing {
		available := max(m.available(), 0)
		target += min(m.wanted, available) + available/spareShare
	}
	m.lease = max(min(m.lease, target), m.held)
	m.unreported, m.changed = 0, false
	return &tokensv1.Claim{
		Scope: m.scope, Name: m.name, Period: m.period, Unit: m.unit, Limit: m.amount,
		Keep: m.lease, Reserved: m.held, Want: target - m.lease, Exhausted: m.exhausted,
	}
}

func (m *meter) grant(g *tokensv1.Grant, expires time.Time) {
	m.lease += g.GetGranted()
	m.spent = g.GetSpent() + m.unreported
	m.elsewhere = g.GetLeasedElsewhere()
	m.expires = expires
}
