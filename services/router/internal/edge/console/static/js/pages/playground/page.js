import { post } from '../../api.js';
import { fill, h } from '../../dom.js';
import { go } from '../../route.js';
import { decision } from '../../ui/decision.js';
import { button, checkbox, field, form, select, submit, textarea } from '../../ui/form.js';
import { card, empty, header, muted } from '../../ui/parts.js';
import { streamAnswer } from './answer.js';

const EXAMPLES = [
  ['A query', 'How do I list the pods in every namespace?'],
  ['A diagnosis', 'Why does the payments pod keep restarting?'],
  ['A risky change', 'Roll back the orders database and the checkout service in both clusters'],
  ['中文', '請幫我把 checkout 服務擴展到 5 個副本'],
];

// It is built once, so that a visit to another page loses neither the draft nor the answer.
let built;

export const playground = () => (built ??= build()).page;

/** Opens the playground with a request ready to send. */
export function draft(text, localOnly) {
  const { elements } = (built ??= build()).request;
  elements.prompt.value = text;
  elements.local_only.checked = localOnly;
  go('playground');
}

function build() {
  const prompt = textarea('prompt', { rows: 7, 'aria-label': 'Request', placeholder: 'Type a request, or paste a log, in English or Chinese' });
  const routeOnly = submit('Route only', '');
  const [why, answer] = [h('div'), h('div.stack')];
  const clear = () => {
    fill(why, empty('No decision yet', 'The intent, the complexity, the privacy check and the plan appear here.'));
    fill(answer, empty('No answer yet', '“Send” calls a model, and counts against budgets. “Route only” does neither.'));
  };
  clear();

  const request = form(async ({ prompt: text, severity, local_only: local }, pressed) => {
    clear();
    const common = { local_only: Boolean(local), context: severity ? { severity } : {} };
    // The stream gives its decision only with its first words, which may be a while coming.
    fill(why, decision(await post('route', { text, ...common })));
    if (pressed !== routeOnly) await streamAnswer(answer, { prompt: text, ...common }, (d, model) => fill(why, decision(d, model)));
  },
  prompt,
  h('div.actions', muted('Try'), EXAMPLES.map(([label, text]) => button(label, () => {
    prompt.value = text;
    request.requestSubmit(routeOnly);
  }, 'pill'))),
  h('div.actions.spread',
    h('div.actions', field('Severity', select('severity', [['', 'From the text'], ['warning', 'Warning'], ['critical', 'Critical']])), checkbox('Keep it local', 'local_only')),
    h('div.actions', routeOnly, submit('Send'))));

  const page = [
    header('Playground', 'See where a request would go and why, and have it answered.'),
    h('div.columns.playground', card('Request', 'Ctrl+Enter sends it', request), card('Decision', '', why), card('Answer', '', answer)),
  ];
  return { page, request };
}
