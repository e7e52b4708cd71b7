import { h } from '../../dom.js';
import { go, href } from '../../route.js';
import { field, form, input, submit } from '../../ui/form.js';
import { paged } from '../../ui/live.js';
import { ago, badgeOf, card, dash, empty, header, tabs } from '../../ui/parts.js';
import { table } from '../../ui/table.js';
import { spaced, STATES } from '../../words.js';
import { marks } from './detail.js';

const SUMMARY = 'Requests that no model answered, and that wait for a person.';
const VIEWS = [['', 'All'], ['open', 'Open'], ['claimed', 'Claimed'], ['resolved', 'Resolved']];

export function handoffs({ caller, query: { state = '' }, signal }) {
  if (!caller.admin) return [header('Handoffs', SUMMARY), lookUp()];
  const source = { path: 'handoffs', field: 'handoffs', query: { state: state && `HANDOFF_STATE_${state.toUpperCase()}` } };
  return [
    header('Handoffs', SUMMARY, tabs('State', VIEWS, state, (value) => href('handoffs', '', { state: value }))),
    paged(signal, 5, source, (items) => (items.length ? list(items) : empty(state ? `No ${state} handoffs` : 'No handoffs',
      'A critical request comes here when no model can answer it. So does every request while level 4 is forced.'))),
  ];
}

const list = (items) => table([
  ['Request', (handoff) => h('span.clamp', handoff.text.slice(0, 300) || handoff.receipt), 'wide'],
  ['State', (handoff) => [badgeOf(STATES, handoff.state), handoff.claimed_by && h('small', handoff.claimed_by)]],
  ['Marks', (handoff) => marks(handoff) || dash()],
  ['Cause', (handoff) => spaced(handoff.cause) || dash()],
  ['Key', (handoff) => handoff.key],
  ['Arrived', (handoff) => ago(handoff.create_time), 'number'],
], items, (handoff) => href('handoffs', handoff.receipt));

const lookUp = () => card('Look up your handoff', 'only an admin sees the whole queue',
  form(({ receipt }) => go('handoffs', receipt),
    h('div.filters', field('Receipt', input('receipt', { type: 'search', required: true, placeholder: 'ho_…' })), h('div.actions', submit('Look up')))));
