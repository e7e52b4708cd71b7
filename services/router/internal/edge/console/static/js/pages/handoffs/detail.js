import { get, item, post } from '../../api.js';
import { h } from '../../dom.js';
import { href } from '../../route.js';
import { score } from '../../ui/decision.js';
import { toast } from '../../ui/dialog.js';
import { field, form, input, submit, textarea } from '../../ui/form.js';
import { live, refresh } from '../../ui/live.js';
import { ago, backTo, badge, badgeOf, card, empty, facts, header, inline, link, localOnly, prose } from '../../ui/parts.js';
import { intentName, spaced, STATES } from '../../words.js';

export const marks = ({ critical, refused, local_only: local }) => (critical || refused || local) &&
  inline(critical && badge('Critical', 'bad'), refused && badge('Refused', 'warn'), local && localOnly());

export function handoff({ caller, id, signal }) {
  const send = (verb, done) => async (body) => {
    await post(item('handoffs', id, verb), body).finally(refresh);
    toast(done);
  };
  // The forms outlive each refresh, and so does a half-written answer.
  const claim = form(send('claim', 'Claimed.'),
    h('div.filters', field('Say who is on it', input('by', { placeholder: caller.name })), h('div.actions', submit('Claim', ''))));
  const resolve = form(send('resolve', 'Resolved. The caller can fetch the answer.'),
    textarea('answer', { rows: 6, 'aria-label': 'Answer', placeholder: 'The caller fetches this with its receipt' }),
    h('div.actions.end', submit('Resolve')));

  const answer = (one) => {
    if (one.state === 'HANDOFF_STATE_RESOLVED') return prose(one.answer);
    return caller.admin ? resolve : empty('Nobody has answered yet', 'The answer appears here when someone does.');
  };
  return [
    backTo(href('handoffs'), 'Handoffs'),
    header(h('span.mono', id)),
    live(signal, 5, () => get(item('handoffs', id)), (one) => h('div.columns.uneven',
      h('div.stack', card('Request', marks(one), prose(one.text)), card('Answer', '', answer(one))),
      card('Details', '', h('div.stack', details(one), caller.admin && one.state === 'HANDOFF_STATE_OPEN' && claim)))),
  ];
}

const details = (one) => facts(
  ['State', badgeOf(STATES, one.state)],
  ['Claimed by', one.claimed_by],
  ['Cause', spaced(one.cause)],
  ['Intent', intentName(one.intent)],
  ['Complexity', one.complexity > 0 && score(one.complexity)],
  ['Key', one.key],
  ['Arrived', ago(one.create_time)],
  ['Resolved', one.resolve_time && ago(one.resolve_time)],
  ['Request', link(href('requests', one.request_id), one.request_id)]);
