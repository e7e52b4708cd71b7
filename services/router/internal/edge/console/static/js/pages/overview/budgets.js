import { budgetMeter, WARNING } from '../../charts/meter.js';
import { h } from '../../dom.js';
import { compact, moment, percent, usd } from '../../format.js';
import { ago, empty, muted } from '../../ui/parts.js';

const inDollars = (budget) => budget.unit === 'BUDGET_UNIT_USD';

export const budgetName = (budget) => `${budget.period === 'BUDGET_PERIOD_DAY' ? 'daily' : 'monthly'} ${inDollars(budget) ? 'dollars' : 'tokens'}`;

/** A bar for each budget, the fullest first. What calls in flight hold is grey. */
export function budgets(all, { admin }) {
  if (!all.length) return empty('No budgets', admin ? 'Give a provider a daily_quota or monthly_usd in the policy, or make a key with a limit.' : 'This key has no limit of its own.');
  return h('ul.budgets', { tabindex: 0, 'aria-label': 'Budgets' }, all.toSorted((a, b) => b.used_ratio - a.used_ratio).map((budget) => {
    const amount = inDollars(budget) ? usd : compact;
    const kind = `${budget.scope === 'BUDGET_SCOPE_KEY' ? 'key, ' : ''}${budgetName(budget)}`;
    return h('li', { title: `Resets ${moment(Date.parse(budget.reset_time))}` },
      h('div.spread', h('span', h('b', budget.name), ' ', muted(kind)),
        h('span', h('small', `${amount(budget.spent)} of ${amount(budget.limit)} `), h('b', percent(budget.used_ratio)))),
      budgetMeter(`${budget.name} ${kind}`, budget.used_ratio, budget.limit && budget.reserved / budget.limit),
      budget.used_ratio >= WARNING && h('small', 'resets ', ago(budget.reset_time)));
  }));
}
