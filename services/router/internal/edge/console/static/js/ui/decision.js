// A routing decision, step by step: intent, complexity, privacy and plan.

import { h } from '../dom.js';
import { percent, signed, sum } from '../format.js';
import { href } from '../route.js';
import { FINDINGS, intentName, spaced, STAGES } from '../words.js';
import { badge, chips, inline, link, localOnly, muted } from './parts.js';

const step = (title, ...body) => h('section.step', h('h3', title), h('div', body));
const weight = (n) => String(Number(n.toFixed(2)));

/** answeredBy, if any, is the target that answered. */
export const decision = (d, answeredBy) => h('div.decision',
  h('p.reason', d.reason),
  step('Intent', intent(d)),
  step('Complexity', complexity(d.complexity ?? { score: 0, factors: [] }, d.needs_human_review)),
  step('Privacy', privacy(d.local_only, d.privacy_findings)),
  step('Plan', plan(d, answeredBy)));

function intent(d) {
  if (!intentName(d.intent)) return muted('The intent service gave no answer.');
  return [
    inline(h('b', d.intent), muted(`${percent(d.intent_confidence)} sure`, STAGES[d.intent_stage] && `, by ${STAGES[d.intent_stage]}`)),
    d.intent_evidence.length > 0 && chips(d.intent_evidence),
  ];
}

export const score = (n) => h('span.score', { title: `Complexity ${n} of 5` },
  [1, 2, 3, 4, 5].map((pip) => h('i', { class: pip <= n && 'on' })), h('b', n));

function complexity({ score: n, factors }, review) {
  const line = (amount, ...text) => h('li', h('b', amount), inline(text));
  return [
    inline(score(n), muted('of 5'), review && badge('Needs a person’s review', 'warn')),
    factors.length ? h('ul.factors',
      line('1', muted('to start')),
      factors.map((f) => line(signed(f.weight, weight), spaced(f.name), evidence(f), muted(f.inferred ? 'from the text' : 'from the context'))),
      line(`= ${weight(1 + sum(factors, (f) => f.weight))}`, muted('rounded half to even, within 1 to 5'))) : muted('No factor raises it.'),
  ];
}

// A playbook that matched is named by its route.
function evidence({ name, evidence: words }) {
  const [, id] = (name === 'has_playbook' && /^\/v1\/knowledge\/(.+)$/.exec(words[0])) || [];
  return id ? link(href('knowledge', id), 'Read it') : chips(words);
}

/** Whether a request had to stay local, and each kind of finding once. */
export function privacy(isLocalOnly, findings) {
  const kinds = Map.groupBy(findings, (finding) => `${finding.category} ${finding.released}`);
  return [
    inline(isLocalOnly ? localOnly() : badge('May use a cloud', 'cloud'), !isLocalOnly && !findings.length && muted('Nothing sensitive was found.')),
    [...kinds.values()].map((same) => inline(
      FINDINGS[same[0].category] ?? same[0].category,
      chips([...new Set(same.map((finding) => finding.rule).filter(Boolean))]),
      same[0].released && badge('Released by allow_cloud', 'warn'))),
  ];
}

const plan = (d, answeredBy) => [
  h('ol.plan', [d.model, ...d.fallback_models].filter(Boolean).map((model, i) =>
    h('li', inline(i ? model : h('b', model), model === answeredBy && badge('Answered', 'good'))))),
  d.skipped.map(({ model, reason }) => muted(h('s', model), ` ${reason}`)),
];
