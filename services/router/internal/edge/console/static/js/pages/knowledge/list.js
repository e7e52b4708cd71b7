import { get, post } from '../../api.js';
import { fill, h } from '../../dom.js';
import { plural, whole } from '../../format.js';
import { href } from '../../route.js';
import { button, form, input, submit } from '../../ui/form.js';
import { live, paged } from '../../ui/live.js';
import { ago, card, empty, header, inline, link, muted, prose, tabs } from '../../ui/parts.js';
import { table } from '../../ui/table.js';
import { addDocument } from './add.js';
import { kind } from './detail.js';

const VIEWS = [['', 'Documents'], ['review', 'Notes to review']];

export function knowledge({ caller, query: { view = '' }, signal }) {
  const review = caller.admin && view === 'review';
  const none = review
    ? empty('No notes to review', 'Notes that a model took in a conversation wait here, until an admin makes them playbooks.')
    : empty('No playbooks yet', ['Answers and triage cite them, and a close match lowers a request’s complexity. Add one here, or a folder with ', h('code', 'signalbox learn'), '.']);
  return [
    header('Knowledge', 'The playbooks and notes that answers are grounded in.',
      caller.admin && tabs('View', VIEWS, view, (value) => href('knowledge', '', { view: value })), button('Add a playbook', addDocument, 'primary')),
    search(),
    live(signal, 0, () => get('knowledge:stats'), counts),
    paged(signal, 0, { path: 'knowledge', field: 'documents', query: { for_review: review } }, (items) => (items.length ? list(items) : none)),
  ];
}

const counts = ({ totals, embedding_model: model }) => h('p.hint',
  `${plural(totals.playbooks, 'playbook')} and ${plural(totals.notes, 'note')}, in ${plural(totals.passages, 'passage')}. `,
  model ? `${whole(totals.embedded_passages)} are embedded with ${model}.` : 'Search is by words alone; set models.embedding to add meaning.');

const list = (documents) => table([
  ['Title', (d) => [h('span.clamp', d.title), d.source && h('small.clamp', d.source)], 'wide'],
  ['Kind', kind],
  ['Added by', (d) => d.owner],
  ['Passages', (d) => whole(d.passage_count), 'number'],
  ['Updated', (d) => ago(d.update_time), 'number'],
], documents, (d) => href('knowledge', d.id));

// A query may be a log line, so it is kept out of the address and the browser's history.
function search() {
  const results = h('div.results');
  const box = input('query', {
    type: 'search', required: true, 'aria-label': 'Search', placeholder: 'A question, or an alert', oninput: () => box.value || fill(results),
  });
  return form(async ({ query }) => {
    const { passages, hybrid } = await post('knowledge:search', { query, limit: 10 });
    fill(results, card('Best passages', hybrid ? 'by words and meaning' : 'by words',
      passages.length ? h('ul.entries', passages.map(passage)) : empty('Nothing is related to that')));
  }, h('div.search', box, submit('Search', '')), results);
}

const passage = (p) => h('li', inline(link(href('knowledge', p.document_id), h('b', p.title)), muted(p.heading), kind(p)), prose(p.text));
