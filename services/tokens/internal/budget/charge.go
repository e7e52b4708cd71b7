package budget

import (
	"context"
	"database/sql"

	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/services/tokens/internal/ledger"
)

// Charges gathers what a batch of attempts takes from budgets.
type Charges map[payer]*spend

type payer struct {
	scope     tokensv1.BudgetScope
	name, day string
}

type spend struct{ tokens, nanoUSD int64 }

// Add charges an attempt to its provider, and to its key unless it was free.
func (c Charges) Add(e *ledger.Entry) {
	if e.QuotaTokens == 0 && e.Sums[ledger.Cost] == 0 {
		return
	}
	c.add(tokensv1.BudgetScope_BUDGET_SCOPE_PROVIDER, e.Provider, e)
	if !e.Free {
		c.add(tokensv1.BudgetScope_BUDGET_SCOPE_KEY, e.Key, e)
	}
}

func (c Charges) add(scope tokensv1.BudgetScope, name []byte, e *ledger.Entry) {
	s := c[payer{scope, string(name), string(e.Day)}]
	if s == nil {
		s = new(spend)
		c[payer{scope, string(name), string(e.Day)}] = s
	}
	s.tokens += e.QuotaTokens
	s.nanoUSD += e.Sums[ledger.Cost]
}

// Apply stores the charges.
func (c Charges) Apply(ctx context.Context, tx *sql.Tx) error {
	if len(c) == 0 {
		return nil
	}
	add, err := tx.PrepareContext(ctx, `
		INSERT INTO budget_spend (scope, name, day, tokens, nano_usd) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (scope, name, day) DO UPDATE SET
			tokens = budget_spend.tokens + excluded.tokens, nano_usd = budget_spend.nano_usd + excluded.nano_usd`)
	if err != nil {
		return err
	}
	defer add.Close()
	for p, s := range c {
		if _, err := add.ExecContext(ctx, int32(p.scope), p.name, p.day, s.tokens, s.nanoUSD); err != nil {
			return err
		}
	}
	return nil
}
