// Each model's health, beside what it was asked and what that cost.

import { get } from '../../api.js';
import { shareBar } from '../../charts/meter.js';
import { h } from '../../dom.js';
import { millis, span, usd, whole } from '../../format.js';
import { href } from '../../route.js';
import { badge, dash, empty, inline, muted } from '../../ui/parts.js';
import { table } from '../../ui/table.js';
import { spaced } from '../../words.js';
import { since } from './ranges.js';

export async function loadModels(caller, range) {
  const used = get('usage', { since: since(range), group_by: 'provider,model' });
  // An admin still gets the breakers while the ledger is down, which the other parts report.
  const [usage, degradation] = await Promise.all(caller.admin ? [used.catch(() => null), get('degradation')] : [used]);
  const rows = new Map();
  const row = ({ provider, model }) => {
    const id = JSON.stringify([provider, model]);
    return rows.get(id) ?? rows.set(id, { provider, model }).get(id);
  };
  for (const { totals, ...name } of usage?.rows ?? []) Object.assign(row(name), { totals, local: totals.local > 0 });
  for (const health of degradation?.models ?? []) Object.assign(row(health), { health, local: health.local });
  return [...rows.values()].sort((a, b) => calls(b) - calls(a));
}

const calls = (row) => Number(row.totals?.requests ?? 0);

export function models(rows, { admin }) {
  if (!rows.length) return empty('No model was called in this range');
  const most = Math.max(1, ...rows.map(calls));
  const tone = (row) => (row.local ? 'local' : 'cloud');
  return table([
    ['Model', (row) => [row.model, h('small', `${row.provider} · ${tone(row)}`)], 'wide'],
    admin && ['Breaker', ({ health }) => breaker(health)],
    admin && ['Queue', ({ health }) => (health ? whole(health.queued) : dash()), 'number'],
    admin && ['Latency', ({ health }) => (health?.latency ? span(millis(health.latency)) : dash()), 'number'],
    ['Calls', (row) => (row.totals ? inline(whole(calls(row)), shareBar(calls(row) / most, tone(row))) : dash()), 'number'],
    ['Failed', ({ totals }) => (totals ? h('span', { class: totals.failed > 0 && 'toned bad' }, whole(totals.failed)) : dash()), 'number'],
    ['Cost', ({ totals }) => (!totals ? dash() : totals.unpriced > 0 ? muted('no price') : usd(totals.cost_usd)), 'number'],
  ], rows, (row) => href('requests', '', { model: row.model }));
}

function breaker(health) {
  if (!health) return muted('not in the policy');
  if (health.missing_key) return badge('No API key');
  if (health.absence) return badge({ unreachable: 'Unreachable', no_model_list: 'No model list' }[health.absence] ?? 'Not installed', 'bad');
  if (!health.breaker_open && !health.cause) return health.latency ? badge('Closed', 'good') : [badge('Closed'), h('small', 'no answer yet')];
  const wait = millis(health.wait);
  return [health.breaker_open ? badge('Open', 'bad') : badge('Paused', 'warn'),
    h('small', `${spaced(health.cause)}; ${wait > 0 ? `trial in ${span(1000 * Math.ceil(wait / 1000))}` : 'trial is due'}`)];
}
