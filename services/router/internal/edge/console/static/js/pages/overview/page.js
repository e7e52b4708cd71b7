// The overview. Each part loads alone, so that one service's outage hides only its own.

import { get } from '../../api.js';
import { h } from '../../dom.js';
import { href } from '../../route.js';
import { live } from '../../ui/live.js';
import { card, header, tabs } from '../../ui/parts.js';
import { breakdown, loadBreakdown } from './breakdown.js';
import { budgets } from './budgets.js';
import { loadModels, models } from './models.js';
import { RANGES } from './ranges.js';
import { loadStatus, status } from './status.js';
import { loadTraffic, traffic } from './traffic.js';

export function overview({ caller, query, signal }) {
  const range = RANGES.find(({ name }) => name === query.range) ?? RANGES[0];
  return [
    header('Overview', caller.admin ? 'Where requests go, what they cost, and what is broken.' : 'Where this key’s requests go, and what they cost.',
      tabs('Time range', RANGES.map(({ name, label }) => [name, label]), range.name, (name) => href('overview', '', { range: name }))),
    live(signal, 5, () => loadStatus(caller), status),
    live(signal, 15, () => loadTraffic(range), (data) => traffic(data, range)),
    h('div.columns.uneven',
      card('Models', caller.admin && 'as this router sees them', live(signal, 5, () => loadModels(caller, range), (data) => models(data, caller))),
      card('Budgets', 'marked at 70%', live(signal, 5, () => get('budgets'), (data) => budgets(data.budgets, caller)))),
    live(signal, 15, () => loadBreakdown(caller, range), breakdown),
  ];
}
