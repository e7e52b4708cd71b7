import { h } from '../../dom.js';
import { day, millis, moment, second, span, usd, whole } from '../../format.js';
import { href } from '../../route.js';
import { score } from '../../ui/decision.js';
import { button } from '../../ui/form.js';
import { icon } from '../../ui/icons.js';
import { paged, refresh } from '../../ui/live.js';
import { dash, empty, header, inline, link, muted } from '../../ui/parts.js';
import { table } from '../../ui/table.js';
import { intentName, OPERATIONS, spaced } from '../../words.js';
import { attemptQuery, filters, isFiltered } from './filters.js';
import { groupByRequest, nameOf, result, startOf, toneOf } from './request.js';

export function requests({ caller, query, signal }) {
  const source = { path: 'usage/attempts', field: 'attempts', query: { ...attemptQuery(query), page_size: 50 } };
  return [
    header('Requests', 'Every request that reached a provider, newest first. The ledger holds no prompt or answer.', button('Refresh', refresh)),
    filters(query, caller),
    (query.model || query.local || query.failed) && h('p.hint', 'Only the attempts that match are listed. Open a request to see all of its attempts, and how it ended.'),
    // Rows that moved by themselves could not be read, so this list waits to be asked.
    paged(signal, 0, source, (attempts) => (attempts.length ? list(groupByRequest(attempts), caller) : none(query))),
  ];
}

const none = (query) => (isFiltered(query)
  ? empty('No request matches', 'A model or a key must be spelled in full.', link(href('requests'), 'Clear the filters'))
  : empty('No requests yet', 'Point a client at this router with the model “auto”, or send one from here.', link(href('playground'), 'Open the playground')));

const list = (rows, { admin }) => table([
  ['Time', ({ start }) => h('time', { title: moment(start) }, muted(day(start)), ` ${second(start)}`)],
  admin && ['Key', ({ final }) => final.key || dash()],
  ['Intent', intent],
  ['Complexity', ({ facts }) => (facts?.score ? score(facts.score) : dash())],
  ['Model', ({ final }) => inline(h('i.dot', { class: final.local ? 'local' : 'cloud', role: 'img', 'aria-label': final.local ? 'local' : 'cloud' }), nameOf(final)), 'double'],
  ['Result', (request) => inline(result(request), muted(spaced(request.attempts.findLast((attempt) => attempt.failure)?.failure ?? '')))],
  ['Attempts', strip, 'minor'],
  ['Took', ({ length }) => span(length), 'number'],
  ['Tokens', ({ input, output }) => whole(input + output), 'number'],
  ['Cost', ({ cost, unpriced }) => (unpriced ? muted('no price') : usd(cost)), 'number'],
], rows, ({ id }) => id && href('requests', id));

const intent = ({ facts, final }) => inline(
  intentName(facts?.intent) || muted(OPERATIONS[final.operation] ?? 'none'),
  facts?.local_only && h('span.toned.local', { role: 'img', title: 'Local only', 'aria-label': 'Local only' }, icon('lock')));

// The request's timeline in small.
function strip({ attempts, start, length }) {
  const share = (ms) => `${100 * ms / (length || 1)}%`;
  return inline(whole(attempts.length), h('span.strip', attempts.map((attempt) => h('i', {
    class: toneOf(attempt), title: nameOf(attempt), style: { left: share(startOf(attempt) - start), width: share(millis(attempt.latency)) },
  }))));
}
