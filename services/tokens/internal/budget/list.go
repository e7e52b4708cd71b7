package budget

import (
	"context"
	"database/sql"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/calendar"
	"github.com/signalbox-router/signalbox/internal/config"
	"github.com/signalbox-router/signalbox/internal/database"
)

// A Reporter lists budgets with their use.
type Reporter struct {
	DB     *database.DB
	Policy func() *config.Config
	Keys   access.Source
}

// All lists the budgets of every provider, and then of every key that is not revoked.
func (r Reporter) All(ctx context.Context) ([]*tokensv1.Budget, error) {
	var list []*tokensv1.Budget
	for _, p := range r.Policy().OrderedProviders() {
		limits := access.Budget{DailyUSD: p.DailyUSD, MonthlyUSD: p.MonthlyUSD}
		if p.DailyQuota.Limited {
			limits.DailyTokens = &p.DailyQuota.Tokens
		}
		if p.MonthlyQuota.Limited {
			limits.MonthlyTokens = &p.MonthlyQuota.Tokens
		}
		list = appendLimits(list, tokensv1.BudgetScope_BUDGET_SCOPE_PROVIDER, p.Name, limits)
	}
	for _, p := range r.Keys.Snapshot().Principals() {
		list = appendLimits(list, tokensv1.BudgetScope_BUDGET_SCOPE_KEY, p.Name, p.Budget)
	}
	return list, r.fill(ctx, list)
}

// Of lists the budgets of one key.
func (r Reporter) Of(ctx context.Context, key *access.Principal) ([]*tokensv1.Budget, error) {
	list := appendLimits(nil, tokensv1.BudgetScope_BUDGET_SCOPE_KEY, key.Name, key.Budget)
	return list, r.fill(ctx, list)
}

func appendLimits(list []*tokensv1.Budget, scope tokensv1.BudgetScope, name string, b access.Budget) []*tokensv1.Budget {
	add := func(period tokensv1.BudgetPeriod, tokens *int64, usd *float64) {
		if tokens != nil {
			list = append(list, &tokensv1.Budget{
				Scope: scope, Name: name, Period: period, Unit: tokensv1.BudgetUnit_BUDGET_UNIT_TOKENS, Limit: float64(*tokens),
			})
		}
		if usd != nil {
			list = append(list, &tokensv1.Budget{
				Scope: scope, Name: name, Period: period, Unit: tokensv1.BudgetUnit_BUDGET_UNIT_USD, Limit: *usd,
			})
		}
	}
	add(tokensv1.BudgetPeriod_BUDGET_PERIOD_DAY, b.DailyTokens, b.DailyUSD)
	add(tokensv1.BudgetPeriod_BUDGET_PERIOD_MONTH, b.MonthlyTokens, b.MonthlyUSD)
	return list
}

func (r Reporter) fill(ctx context.Context, list []*tokensv1.Budget) error {
	now := time.Now().In(r.Policy().Budgets.Timezone.Location())
	return r.DB.Read(ctx, func(tx *sql.Tx) error {
		for _, b := range list {
			period, scale := calendar.Day.Of(now), 1.0
			if b.Period == tokensv1.BudgetPeriod_BUDGET_PERIOD_MONTH {
				period = calendar.Month.Of(now)
			}
			if b.Unit == tokensv1.BudgetUnit_BUDGET_UNIT_USD {
				scale = config.NanoPerUSD
			}
			s, err := readStanding(ctx, tx, id{b.Scope, b.Name, period.String(), b.Unit}, "", now)
			if err != nil {
				return err
			}
			b.Spent, b.Reserved, b.Unsettled = float64(s.charged+s.unsettled)/scale, float64(s.reserved)/scale, float64(s.unsettled)/scale
			b.UsedRatio, b.ResetTime = 1, timestamppb.New(period.End)
			if b.Limit > 0 {
				b.UsedRatio = b.Spent / b.Limit
			}
		}
		return nil
	})
}
