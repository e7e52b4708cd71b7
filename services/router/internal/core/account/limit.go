package account

import (
	"math"
	"time"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/calendar"
	"github.com/signalbox-router/signalbox/internal/config"
)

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
