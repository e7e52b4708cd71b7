import { address } from '../../api.js';
import { h } from '../../dom.js';
import { whole } from '../../format.js';
import { href } from '../../route.js';
import { button } from '../../ui/form.js';
import { paged } from '../../ui/live.js';
import { ago, badgeOf, dash, empty, header, tabs } from '../../ui/parts.js';
import { table } from '../../ui/table.js';
import { STATES } from '../../words.js';
import { alertName, severity } from './detail.js';
import { sendTestAlert } from './trial.js';

const VIEWS = [['', 'All'], ['firing', 'Firing'], ['resolved', 'Resolved']];

export function alerts({ caller, query: { state = '' }, signal }) {
  const source = { path: 'alerts', field: 'alerts', query: { state: state && `ALERT_STATE_${state.toUpperCase()}` } };
  return [
    header('Alerts', 'What Alertmanager and Grafana sent, with a model’s triage.',
      tabs('State', VIEWS, state, (value) => href('alerts', '', { state: value })), button('Send a test alert', sendTestAlert)),
    paged(signal, 5, source, (items) => (items.length ? list(items, caller) : empty(state ? `No ${state} alerts` : 'No alerts yet',
      ['Add a webhook receiver in Alertmanager or Grafana, at ', h('code', address('alerts').href), caller.keyless ? '.' : ', with a key as its bearer token.']))),
  ];
}

const list = (items, { admin }) => table([
  ['Alert', (alert) => [h('b.clamp', alertName(alert)), alert.triage?.summary && h('small.clamp', alert.triage.summary.slice(0, 300))], 'wide'],
  ['Severity', (alert) => severity(alert) || dash()],
  ['State', (alert) => [badgeOf(STATES, alert.state), h('small', STATES[alert.triage?.state]?.[0])]],
  admin && ['Key', (alert) => alert.key],
  ['Firing', (alert) => whole(alert.firing_count), 'number'],
  ['Began', (alert) => ago(alert.create_time), 'number'],
], items, (alert) => href('alerts', alert.id));
