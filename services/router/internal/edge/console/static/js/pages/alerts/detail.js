import { get, item } from '../../api.js';
import { h } from '../../dom.js';
import { whole } from '../../format.js';
import { href } from '../../route.js';
import { decision } from '../../ui/decision.js';
import { button } from '../../ui/form.js';
import { live } from '../../ui/live.js';
import { ago, backTo, badge, badgeOf, card, chips, facts, header, inline, localOnly, muted, prose } from '../../ui/parts.js';
import { STATES } from '../../words.js';
import { draft } from '../playground/page.js';
import { triage } from './triage.js';
import { canResolve, resolveTestAlert } from './trial.js';

const MOST_ASKED_ABOUT = 5;

export const alertName = (one) => one.name || 'Unnamed alert';

export const severity = ({ severity: level }) => level &&
  badge(level, level === 'CRITICAL' ? 'bad' : ['HIGH', 'MAJOR', 'ERROR', 'WARNING'].includes(level) ? 'warn' : 'plain');

export const alert = ({ caller, id, signal }) => [
  backTo(href('alerts'), 'Alerts'),
  live(signal, 3, () => get(item('alerts', id)), (one) => [
    header(alertName(one), inline(badgeOf(STATES, one.state), severity(one), one.local_only && localOnly()),
      canResolve(one, caller) && button('Resolve the test', () => resolveTestAlert(one)),
      // Until its triage is done, nobody knows that an alert may leave.
      button('Ask about it', () => draft(question(one), one.local_only || one.triage?.state !== 'TRIAGE_STATE_DONE'))),
    h('div.columns.uneven',
      h('div.stack', triage(one.triage), card('Instances', `${whole(one.firing_count)} firing`, h('ul.entries', one.instances.map(instance)))),
      h('div.stack', card('Details', '', details(one)), one.triage?.decision && card('Routing', '', decision(one.triage.decision, one.triage.model)))),
  ]),
];

const pairs = (map) => Object.entries(map).map(([name, value]) => `${name}=${value}`);

const question = (one) => [`What should I do about the alert ${alertName(one)}?`,
  ...one.instances.slice(0, MOST_ASKED_ABOUT).map((each) => [pairs(each.labels).join(' '), ...Object.values(each.annotations)].join('\n'))].join('\n\n');

const details = (one) => facts(
  ['Began', ago(one.create_time)],
  ['Last heard', ago(one.update_time)],
  ['Deliveries', whole(one.delivery_count)],
  ['Resolved', one.resolve_time && ago(one.resolve_time)],
  ['Services', one.context?.affected_services.length > 0 && chips(one.context.affected_services)],
  ['Key', one.key],
  ['Id', h('code', one.id)]);

const instance = (each) => h('li',
  inline(each.status === 'resolved' ? badge('Resolved', 'good') : badge('Firing', 'bad'),
    each.starts_at && muted('began ', ago(each.starts_at)),
    // The sender chose this address, so it is a link only if it is a web page.
    /^https?:\/\//i.test(each.generator_url) && h('a', { href: each.generator_url, title: each.generator_url, target: '_blank', rel: 'noreferrer' }, 'Open the rule')),
  chips(pairs(each.labels)),
  facts(...Object.entries(each.annotations).map(([name, value]) => [name, prose(value)]), ['values', each.value_string]));
