import { h } from '../dom.js';

/** Where a budget first notifies. */
export const WARNING = 0.7;

export const budgetTone = (ratio) => (ratio >= 1 ? 'bad' : ratio >= WARNING ? 'warn' : 'good');

const part = (ratio, tone) => h('i', { class: tone, style: { width: `${100 * Math.min(1, ratio)}%` } });

/** How much of a budget is used, and how much more is held, with a mark at the warning. */
export const budgetMeter = (label, used, held = 0) => h('div.meter.marked',
  { role: 'meter', 'aria-label': label, 'aria-valuenow': Math.round(100 * Math.min(1, used)) },
  part(used, budgetTone(used)), held > 0 && part(held, 'plain'));

/** A share of the largest row, beside its number. */
export const shareBar = (ratio, tone) => h('div.meter.share', { 'aria-hidden': 'true' }, part(ratio, tone));
