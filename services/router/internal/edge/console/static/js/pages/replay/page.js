import { post } from '../../api.js';
import { fill, h } from '../../dom.js';
import { field, filePicker, form, select, submit, textarea } from '../../ui/form.js';
import { card, empty, header } from '../../ui/parts.js';
import { report } from './report.js';

const SPANS = [['', 'The whole ledger'], ['1', 'The last 24 hours'], ['7', 'The last 7 days'], ['30', 'The last 30 days']];

// It is built once, so that a visit to another page does not lose the candidate.
let page;

export const replay = () => (page ??= build());

function build() {
  const policy = textarea('policy', { rows: 18, class: 'mono', wrap: 'off', 'aria-label': 'Candidate policy', placeholder: 'Paste your whole policy,\nwith the change in it' });
  const results = h('div.stack');
  const say = (...text) => fill(results, h('div.card', empty(...text)));
  const waiting = () => say('Try a policy before you deploy it',
    'Each recorded request is planned again under the candidate. Nothing changes, no model is called, and no prompt is needed.');
  waiting();

  const candidate = form(async ({ policy: text, days }) => {
    say('Replaying…');
    try {
      fill(results, report(await post('replay', { policy: text, since: days && new Date(Date.now() - days * 86_400e3).toISOString() })));
    } catch (error) {
      waiting();
      throw error;
    }
  }, policy, h('div.actions.spread', field('Traffic', select('days', SPANS)),
    h('div.actions', filePicker((text) => { policy.value = text; }), submit('Run the replay'))));

  return [
    header('Replay', 'What another policy would have done with your traffic.'),
    h('div.columns.reversed', card('Candidate', 'JSON or YAML', candidate), results),
  ];
}
