// The filters of the list, which live in the address so that a view can be shared.

import { h } from '../../dom.js';
import { go, href } from '../../route.js';
import { field, input, select } from '../../ui/form.js';
import { link } from '../../ui/parts.js';
import { INTENTS } from '../../words.js';

const NAMES = ['model', 'key', 'intent', 'local', 'failed', 'until'];

export const isFiltered = (query) => NAMES.some((name) => query[name]);

/** The API's query for the filters. `until` is typed by the viewer's clock. */
export function attemptQuery(query) {
  const picked = Object.fromEntries(NAMES.map((name) => [name, query[name]]));
  return { ...picked, until: query.until && (new Date(query.until).toJSON() ?? query.until) };
}

export function filters(query, { admin }) {
  const apply = (event) => {
    event.preventDefault();
    const { id, ...values } = Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, value.trim()]));
    go('requests', id, id ? {} : values);
  };
  const text = (label, name, attributes) => field(label, input(name, { type: 'search', value: query[name], ...attributes }));
  const menu = (label, name, choices) => {
    const control = select(name, [['', 'Any'], ...choices], query[name]);
    control.onchange = apply;
    return field(label, control);
  };
  const element = h('form.filters', { role: 'search', onsubmit: apply },
    text('Request id', 'id', { placeholder: 'req_…' }),
    text('Model', 'model'),
    admin && text('Key', 'key'),
    menu('Intent', 'intent', INTENTS.map((intent) => [intent, intent])),
    menu('Place', 'local', [['true', 'Local'], ['false', 'Cloud']]),
    menu('Outcome', 'failed', [['true', 'Failed']]),
    text('Before', 'until', { type: 'datetime-local' }),
    h('div.actions', h('button', 'Filter'), isFiltered(query) && link(href('requests'), 'Clear')));
  return element;
}
