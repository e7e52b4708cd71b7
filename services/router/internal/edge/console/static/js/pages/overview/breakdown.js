// Why calls went where they did, and whose they were.

import { get } from '../../api.js';
import { columnChart } from '../../charts/columns.js';
import { flowChart } from '../../charts/flow.js';
import { legend } from '../../charts/frame.js';
import { h } from '../../dom.js';
import { compact, percent, usd, whole } from '../../format.js';
import { href } from '../../route.js';
import { card, muted } from '../../ui/parts.js';
import { table } from '../../ui/table.js';
import { since } from './ranges.js';

const MOST_KEYS = 8;
const PLACES = [{ label: 'Local', tone: 'local' }, { label: 'Cloud', tone: 'cloud' }];

export async function loadBreakdown({ admin }, range) {
  const by = async (labels) => (await get('usage', { since: since(range), group_by: labels, page_size: 10_000 })).rows;
  const [routes, keys] = await Promise.all([by('intent,provider,model'), admin ? by('key') : []]);
  return { routes, keys };
}

export function breakdown({ routes, keys }) {
  return routes.length > 0 && [
    h('div.columns.uneven', card('From intent to model', legend(PLACES), flow(routes)), card('Calls by complexity', legend(PLACES), complexity(routes))),
    keys.length > 1 && card('Keys', keys.length > MOST_KEYS && `the ${MOST_KEYS} that spent most, of ${keys.length}`, spenders(keys)),
  ];
}

const toneOf = ({ totals }) => (totals.local > 0 ? 'local' : 'cloud');

const flow = (routes) => flowChart('Calls from each intent to each model',
  routes.map((row) => ({ from: row.intent || 'no intent', to: row.model, value: Number(row.totals.requests), tone: toneOf(row) })));

function complexity(routes) {
  const scores = [1, 2, 3, 4, 5];
  const count = (tone, score) => routes.reduce((total, row) => total + (toneOf(row) === tone ? Number(row.totals.by_complexity[score - 1]) : 0), 0);
  return columnChart({
    label: 'Calls by complexity, from 1 to 5', format: whole, tickFormat: compact, finest: 1, height: 270,
    columns: scores.map((score) => ({ tick: `${score}`, title: `Complexity ${score}`, ordinal: score })),
    series: PLACES.map((place) => ({ ...place, values: scores.map((score) => count(place.tone, score)) })),
  });
}

const spenders = (keys) => table([
  ['Key', ({ key }) => key || muted('Signalbox itself'), 'wide'],
  ['Calls', ({ totals }) => whole(totals.requests), 'number'],
  ['Local', ({ totals }) => percent(totals.local, totals.requests), 'number'],
  ['Failed', ({ totals }) => whole(totals.failed), 'number'],
  ['Tokens in', ({ totals }) => compact(totals.input_tokens), 'number'],
  ['Tokens out', ({ totals }) => compact(totals.output_tokens), 'number'],
  ['Cost', ({ totals }) => usd(totals.cost_usd), 'number'],
], keys.toSorted(({ totals: a }, { totals: b }) => b.cost_usd - a.cost_usd || b.requests - a.requests).slice(0, MOST_KEYS),
({ key }) => key && href('requests', '', { key }));
