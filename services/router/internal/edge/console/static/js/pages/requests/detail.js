import { get } from '../../api.js';
import { legend } from '../../charts/frame.js';
import { timeline } from '../../charts/timeline.js';
import { h } from '../../dom.js';
import { millis, moment, plural, span, usd, whole } from '../../format.js';
import { href } from '../../route.js';
import { privacy, score } from '../../ui/decision.js';
import { button } from '../../ui/form.js';
import { live, refresh } from '../../ui/live.js';
import { backTo, badgeOf, card, chips, dash, empty, facts, header, inline, muted, place, tile } from '../../ui/parts.js';
import { table } from '../../ui/table.js';
import { intentName, OPERATIONS, OUTCOMES, spaced } from '../../words.js';
import { costOf, nameOf, result, startOf, summarize, toneOf } from './request.js';

const TONES = [{ label: 'Local', tone: 'local' }, { label: 'Cloud', tone: 'cloud' }, { label: 'Refused', tone: 'warn' }, { label: 'Failed', tone: 'bad' }];

export const request = ({ id, signal }) => [
  backTo(href('requests'), 'Requests'),
  header(h('span.mono', id), '', button('Refresh', refresh)),
  live(signal, 0, () => get('usage/attempts', { request_id: id, page_size: 1000 }), ({ attempts }) => (attempts.length
    ? detail(summarize(attempts))
    : h('div.card', empty('The ledger has no attempts for this request', 'It reached no provider, is still running, is past retention, or is another key’s.')))),
];

function detail(r) {
  const bars = r.attempts.map((attempt, i) => ({
    label: `${i + 1}. ${nameOf(attempt)}${attempt.failure && `: ${spaced(attempt.failure)}`}`,
    start: startOf(attempt) - r.start, length: millis(attempt.latency), tone: toneOf(attempt),
  }));
  return [
    h('div.tiles',
      tile('Result', result(r), nameOf(r.final)),
      tile('Took', span(r.length), plural(r.attempts.length, 'attempt')),
      tile('Tokens', whole(r.input + r.output), `${whole(r.input)} in, ${whole(r.output)} out`),
      tile('Cost', usd(r.cost), r.unpriced ? 'A model has no price' : saving(r.final.charge))),
    card('Timeline', legend(TONES), timeline('The attempts of this request, over time', bars)),
    card('Attempts', '', attemptTable(r.attempts)),
    h('div.columns', card('What routing knew', '', r.facts ? known(r.facts) : empty('It was not routed')), card('Record', '', record(r))),
  ];
}

const saving = (charge) => charge?.saving_nano_usd > 0 && `${usd(charge.saving_nano_usd / 1e9)} less than ${charge.top_model}`;

const attemptTable = (attempts) => table([
  ['Model', (a) => [`${attempts.indexOf(a) + 1}. ${nameOf(a)}`, h('small', [a.provider, OPERATIONS[a.operation], a.answered_by !== a.model && a.answered_by].filter(Boolean).join(' · '))], 'wide'],
  ['Host', (a) => inline(place(a.local), a.host, a.allow_cloud.length > 0 && [muted('released'), chips(a.allow_cloud)])],
  ['Outcome', (a) => inline(badgeOf(OUTCOMES, a.outcome), muted(spaced(a.failure)))],
  ['Latency', (a) => span(millis(a.latency)), 'number'],
  ['Tokens in', (a) => tokens(a, 'input', 'cached'), 'number'],
  ['Tokens out', (a) => tokens(a, 'output', 'reasoning'), 'number'],
  ['Cost', (a) => (a.charge?.unpriced ? muted('no price') : usd(costOf(a))), 'number'],
], attempts);

const tokens = ({ tokens: counts, estimated }, all, part) => (counts
  ? [estimated && counts[all] > 0 && muted('about '), whole(counts[all]), counts[part] > 0 && h('small', `${whole(counts[part])} ${part}`)]
  : dash());

const known = (f) => facts(
  ['Intent', intentName(f.intent)],
  ['Complexity', f.score > 0 && score(f.score)],
  ['Privacy', h('div.lines', privacy(f.local_only, f.privacy_findings))],
  ['Model asked for', f.requested_model || 'auto'],
  ['Prompt', `about ${plural(f.prompt_tokens, 'token')}${f.tools ? ', with tools' : ''}${f.images ? ', with images' : ''}`],
  ['Output cap', f.max_output_tokens > 0 && plural(f.max_output_tokens, 'token')]);

const record = ({ final, start }) => facts(
  ['Began', moment(start)],
  ['Key', final.key],
  ['Policy', final.policy_hash && h('code', final.policy_hash)],
  ['Privacy rules', final.rules_version && h('code', final.rules_version)],
  ['Trace', final.trace_parent && h('code', final.trace_parent.split('-')[1])]);
