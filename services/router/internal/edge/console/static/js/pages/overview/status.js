// What is broken, worst first, and the switch for the degradation level.

import { get, post } from '../../api.js';
import { budgetTone, WARNING } from '../../charts/meter.js';
import { h } from '../../dom.js';
import { percent, plural } from '../../format.js';
import { href } from '../../route.js';
import { ask } from '../../ui/dialog.js';
import { link } from '../../ui/parts.js';
import { FORCED, spaced } from '../../words.js';
import { budgetName } from './budgets.js';
import { RANGES, since } from './ranges.js';

const MOST_ALERTS = 200;

// Each check is what it reads, its route, and the problems in its reply as [tone, text, link].
const checks = ({ admin }) => [
  admin && ['Model health', 'degradation', {}, health],
  admin && ['The egress report', 'usage/egress', { since: since(RANGES[1]) }, ({ sensitive_sent: sent }) =>
    [sent > 0 && ['bad', `${plural(sent, 'sensitive call')} left your machines in the last 24 hours`, href('requests', '', { local: 'false' })]]],
  ['Usage', 'usage', { since: new Date(Date.now() - 300e3).toISOString(), group_by: 'provider' }, ({ totals: { failed, requests } }) =>
    [failed > requests / 10 && ['warn', `${percent(failed, requests)} of calls failed in the last 5 minutes`, href('requests', '', { failed: 'true' })]]],
  ['Budgets', 'budgets', {}, ({ budgets }) => budgets.filter((budget) => budget.used_ratio >= WARNING && budget.limit > 0)
    .map((budget) => [budgetTone(budget.used_ratio), `${budget.name} has used ${percent(budget.used_ratio)} of its ${budgetName(budget)}`])],
  ['Alerts', 'alerts', { state: 'ALERT_STATE_FIRING', page_size: MOST_ALERTS }, firing],
].filter(Boolean);

function health({ level, models, waiting_handoffs: waiting }) {
  return [
    FORCED[level] && ['bad', FORCED[level].replace(/\.$/, '')],
    ...[...new Set(models.filter((model) => model.absence).map(absence))].map((text) => ['bad', text]),
    ...models.filter((model) => !model.absence && (model.cause || model.breaker_open)).map((model) => [model.breaker_open ? 'bad' : 'warn',
      `${model.model} is ${model.breaker_open ? 'down' : 'paused'}: ${spaced(model.cause)}`, href('requests', '', { model: model.model, failed: 'true' })]),
    waiting > 0 && ['warn', `${plural(waiting, 'handoff')} waiting for a person`, href('handoffs')],
  ];
}

function absence(model) {
  if (model.absence === 'no_model_list') return `${model.provider} does not list its models, so it gets no local-only request`;
  return model.absence === 'unreachable' ? `${model.provider} is not reachable` : `${model.model} is not installed`;
}

function firing({ alerts, next_page_token: more }) {
  const critical = alerts.filter((alert) => alert.severity === 'CRITICAL').length;
  const text = `${more ? 'Over ' : ''}${plural(alerts.length, 'alert')} firing${critical ? `, ${critical} critical` : ''}`;
  return [alerts.length > 0 && [critical ? 'bad' : 'warn', text, href('alerts')]];
}

export async function loadStatus(caller) {
  const all = checks(caller);
  const results = await Promise.allSettled(all.map(([, path, query]) => get(path, query)));
  if (results.every((result) => result.reason)) throw results[0].reason;
  const problems = results.flatMap(({ value }, i) => (value ? all[i][3](value) : [['warn', `${all[i][0]} cannot be read`]])).filter(Boolean);
  return { admin: caller.admin, level: caller.admin && results[0].value?.level, problems: problems.sort(([a], [b]) => a.localeCompare(b)) };
}

export function status({ admin, level, problems }) {
  const calm = admin ? 'No breaker is open, no budget is past 70%, and nothing waits for a person.' : 'None of this key’s budgets is past 70%, and none of its alerts is firing.';
  return h('section.card.status', { class: problems[0]?.[0] ?? 'good' },
    h('div',
      h('h2', problems.length ? `${plural(problems.length, 'thing')} to look at` : 'Nothing needs attention'),
      problems.length
        ? h('ul', problems.map(([tone, text, to]) => h('li', h('i.dot', { class: tone }), to ? link(to, text) : text)))
        : h('p.muted', calm)),
    level && levelSwitch(level));
}

const SETTINGS = [
  ['LEVEL_NORMAL', 'Automatic', 'Lift the forced level?', 'Lift it', 'Models answer again, and each request degrades by itself.'],
  ['LEVEL_CANNED', '3 · Canned', 'Force level 3?', 'Force level 3', 'No model is called. Every request, on every router, gets a canned reply until you lift it.'],
  ['LEVEL_HUMAN', '4 · Human', 'Force level 4?', 'Force level 4', 'No model is called. Every request, on every router, is stored for a person until you lift it.'],
];

function levelSwitch(current) {
  return h('div.level', h('span.muted', 'Degradation level'), h('div.segments', { role: 'group', 'aria-label': 'Degradation level' },
    SETTINGS.map(([level, label, question, verb, effect]) => {
      const danger = level in FORCED;
      const act = () => post('degradation', { level }).then(() => FORCED[level] ?? 'Models are answering again.');
      const onclick = () => level === current || ask(question, { verb, danger, act }, h('p', effect));
      return h('button', { 'aria-pressed': String(level === current), class: danger && 'bad', onclick }, label);
    })));
}
