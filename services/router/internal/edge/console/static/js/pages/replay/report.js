// What a replay found: who moves, what that costs, and which budgets run out.

import { flowChart } from '../../charts/flow.js';
import { legend } from '../../charts/frame.js';
import { budgetMeter } from '../../charts/meter.js';
import { h } from '../../dom.js';
import { compact, minute, percent, plural, signed, sum, usd, whole } from '../../format.js';
import { badge, card, empty, inline, muted, tile } from '../../ui/parts.js';
import { table } from '../../ui/table.js';

const TONES = [{ label: 'Leaves your machines', tone: 'warn' }, { label: 'Is refused', tone: 'bad' }, { label: 'Other', tone: 'plain' }];

const target = (name) => name || 'refused';
const when = (time) => minute(Date.parse(time));

export function report(r) {
  const notes = r.notes.length > 0 && card('Notes', '', h('ul.notes', r.notes.map((note) => h('li', note))));
  if (!Number(r.requests)) return [h('div.card', empty('The candidate is valid, but there is no traffic to replay', 'Pick a longer span, or come back after some requests.')), notes];
  const leaving = sum(r.moves, (move) => move.leaves_local && move.requests);
  return [
    h('div.tiles',
      tile('Would move', whole(r.moved), `${percent(r.moved, r.requests)} of ${plural(r.requests, 'request')}`),
      tile('Change in cost', signed(r.cost_change_usd, usd), `from ${usd(r.current_cost_usd)} to ${usd(r.candidate_cost_usd)}`),
      tile('Newly to a cloud', whole(leaving), 'that stay local now', leaving > 0 && 'warn'),
      tile('Left unanswered', whole(r.candidate_unanswered), `${whole(r.current_unanswered)} now`, r.candidate_unanswered - r.current_unanswered > 0 && 'bad')),
    card('Moves', r.moves.length > 0 && legend(TONES), r.moves.length ? moves(r.moves) : empty('Nothing moves', 'Every request has the same first target under both policies.')),
    r.budgets.length > 0 && card('Budgets', 'in their busiest period', h('div.stack', budgets(r.budgets),
      h('p.hint', `Spent budgets would push ${plural(r.candidate_diverted, 'answer')} to a later target, against ${whole(r.current_diverted)} now.`))),
    notes,
    h('p.hint', `Replayed from ${when(r.first_time)} to ${when(r.last_time)}. Costs leave out failed attempts and helper models.`),
  ];
}

const moves = (all) => h('div.stack',
  flowChart('Requests from their present target to the candidate’s', all.map((move) => ({
    from: target(move.from), to: target(move.to), value: Number(move.requests), tone: move.leaves_local ? 'warn' : move.to ? 'plain' : 'bad',
  }))),
  table([
    ['Now', (move) => target(move.from)],
    ['Candidate', (move) => inline(move.to || badge('Refused', 'bad'), move.leaves_local && badge('Leaves', 'warn')), 'wide'],
    ['Requests', (move) => whole(move.requests), 'number'],
    ['Cost', (move) => signed(move.cost_change_usd, usd), 'number'],
  ], all));

const budgets = (all) => table([
  ['Budget', (budget) => [budget.name, h('small', `${budget.scope}, ${budget.unit === 'usd' ? 'dollars' : 'tokens'} a ${budget.period}`)]],
  ['Now', (budget) => outlook(budget, budget.current)],
  ['Candidate', (budget) => outlook(budget, budget.candidate)],
], all);

function outlook(budget, o) {
  if (!o) return muted('no limit');
  const amount = budget.unit === 'usd' ? usd : compact;
  let end = muted('lasts');
  if (o.projected_time) end = h('span.toned.warn', `at this rate, out by ${when(o.projected_time)}`);
  if (o.exhausted_time) end = h('span.toned.bad', `runs out ${when(o.exhausted_time)}`, o.exhausted_periods > 1 && `, and in ${plural(o.exhausted_periods - 1, `more ${budget.period}`)}`);
  return h('div.outlook', budgetMeter(budget.name, o.limit ? o.peak / o.limit : 1), h('small', `${amount(o.peak)} of ${amount(o.limit)}`, h('br'), end));
}
