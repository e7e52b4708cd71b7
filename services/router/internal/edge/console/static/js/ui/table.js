import { h } from '../dom.js';

/**
 * A table, whose rows become labelled blocks on a phone. A column is [title, cell, class],
 * or false to leave it out. The class may be 'number' or 'wide'; on a small screen, 'double' takes two
 * places and 'minor' none. With hrefOf, a row is a link.
 */
export function table(columns, rows, hrefOf) {
  const shown = columns.filter(Boolean);
  const row = (item) => {
    const href = hrefOf?.(item);
    return h('tr', href ? { class: 'linked', onclick: follow } : {}, shown.map(([title, cell, kind], i) =>
      h('td', { class: kind, 'data-title': title }, href && i === 0 ? h('a.row-link', { href }, cell(item)) : cell(item))));
  };
  return h('div.table', h('table',
    h('thead', h('tr', shown.map(([title, , kind]) => h('th', { scope: 'col', class: kind }, title)))),
    h('tbody', rows.map(row))));
}

function follow({ target, currentTarget }) {
  if (!target.closest('a, button') && getSelection().isCollapsed) currentTarget.querySelector('a.row-link').click();
}
