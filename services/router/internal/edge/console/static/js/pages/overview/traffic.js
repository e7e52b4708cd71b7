// The headline figures, and calls and money over time.

import { get } from '../../api.js';
import { columnChart } from '../../charts/columns.js';
import { legend } from '../../charts/frame.js';
import { h } from '../../dom.js';
import { compact, percent, plural, usd, usdTick, whole } from '../../format.js';
import { href } from '../../route.js';
import { card, empty, link, notice, tile } from '../../ui/parts.js';
import { columnsAt, since, starts } from './ranges.js';

export async function loadTraffic(range) {
  const usage = await get('usage', { since: since(range), group_by: range.unit });
  return { ...usage, times: starts(range, usage.rows) };
}

export function traffic(usage, range) {
  const unpriced = usage.unpriced_models;
  return [
    tiles(usage),
    unpriced.length > 0 && notice('warn', `Spend leaves out ${unpriced.join(', ')}: set a price in the policy.`),
    usage.rows.length ? charts(usage, range) : h('div.card', empty(`No calls in the last ${range.label.replace(/^1 /, '')}`,
      'Pick a longer range, or send a request to see where it goes.', link(href('playground'), 'Open the playground'))),
  ];
}

function tiles({ totals, projection, top_models: top }) {
  const [calls, local, failed] = [totals.requests, totals.local, totals.failed].map(Number);
  return h('div.tiles',
    tile('Calls', whole(calls), `${compact(totals.input_tokens)} tokens in, ${compact(totals.output_tokens)} out`),
    tile('Stayed local', calls ? percent(local, calls) : '–', `${plural(calls - local, 'call')} to a cloud`),
    tile('Failed', calls ? percent(failed, calls) : '–',
      failed ? link(href('requests', '', { failed: 'true' }), plural(failed, 'failed call')) : 'No failed calls', failed > calls / 20 && 'bad'),
    tile('Spend', usd(totals.cost_usd), `${usd(projection.cost_usd)} projected for the month`),
    tile('Saving', usd(totals.saving_usd), `against ${top.join(', ') || 'the top model'} alone`));
}

function charts({ rows, times }, range) {
  const byTime = new Map(rows.map((row) => [Date.parse(row.period), row.totals]));
  const series = (label, tone, value) => ({ label, tone, values: times.map((time) => (byTime.has(time) ? Number(value(byTime.get(time))) : 0)) });
  const chart = (title, options) => card(title, legend(options.series),
    columnChart({ label: title, columns: columnsAt(range, times), strides: range.strides, ...options }));
  const counts = { format: whole, tickFormat: compact, finest: 1 };
  return h('div.columns.thirds',
    chart(`Calls per ${range.unit}`, { ...counts, series: [series('Local', 'local', (t) => t.local), series('Cloud', 'cloud', (t) => t.requests - t.local)] }),
    chart(`Failures per ${range.unit}`, { ...counts, series: [series('Failed', 'bad', (t) => t.failed)] }),
    chart(`Dollars per ${range.unit}`, {
      format: usd, tickFormat: usdTick, series: [series('Spent', 'cloud', (t) => t.cost_usd), series('Saved', 'saved', (t) => t.saving_usd)],
    }));
}
