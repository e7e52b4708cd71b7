// A test alert, which takes the same way as a real one.

import { post } from '../../api.js';
import { h } from '../../dom.js';
import { go } from '../../route.js';
import { ask } from '../../ui/dialog.js';
import { field, input, select } from '../../ui/form.js';

const SENDER = 'signalbox-console';

const deliver = (status, { labels, annotations }) =>
  post('alerts', { receiver: SENDER, group_key: labels.test_id, status, alerts: [{ labels, annotations }] });

export function sendTestAlert() {
  const act = async ({ name, severity, summary }) => {
    const labels = { alertname: name, severity, sender: SENDER, test_id: Date.now().toString(36) };
    go('alerts', (await deliver('firing', { labels, annotations: { summary } })).id);
  };
  ask('Send a test alert', { verb: 'Send', act },
    h('p', 'It is triaged by a model, and on-call is notified, as for a real one.'),
    field('Name', input('name', { required: true, value: 'SignalboxTest' })),
    field('Severity', select('severity', [['warning', 'Warning'], ['critical', 'Critical'], ['info', 'Info']])),
    field('Summary', input('summary', { value: 'The error rate of the checkout service is above 5%' })));
}

/** Only its sender ends an alert, and the console sent no others. */
export const canResolve = (alert, caller) =>
  alert.state === 'ALERT_STATE_FIRING' && alert.key === caller.name && alert.instances[0]?.labels.sender === SENDER;

export const resolveTestAlert = (alert) => ask('Resolve this test alert?',
  { verb: 'Resolve', act: () => deliver('resolved', alert.instances[0]).then(() => 'Resolved.') }, h('p', 'On-call is told, as for a real one.'));
