// Keyboard shortcuts. Every one of them has a control that Tab reaches, too.

import { h } from './dom.js';
import { go } from './route.js';
import { dialog } from './ui/dialog.js';
import { button } from './ui/form.js';
import { facts } from './ui/parts.js';

export function listenForKeys(pages, signal) {
  addEventListener('keydown', (event) => {
    const { key, target } = event;
    const held = event.ctrlKey || event.metaKey;
    if (key === 'Enter' && held) return target.form?.requestSubmit();
    if (held || event.altKey || event.isComposing || document.querySelector('dialog[open]')) return;
    if (target.matches('input, textarea, select')) {
      if (key === 'Escape') target.closest('main')?.focus({ preventScroll: true });
      return;
    }
    const act = /^[1-9]$/.test(key) ? pages[key - 1] && (() => go(pages[key - 1].name)) : {
      '/': () => document.querySelector('main :is(input[type=search], textarea)')?.focus(),
      '?': () => showShortcuts(pages),
      j: () => step(1),
      k: () => step(-1),
    }[key];
    if (!act) return;
    event.preventDefault();
    act();
  }, { signal });
}

function step(by) {
  const rows = [...document.querySelectorAll('main a.row-link')];
  rows[Math.max(0, rows.indexOf(document.activeElement) + by)]?.focus();
}

export function showShortcuts(pages) {
  const keys = (...names) => names.map((name) => h('kbd', name));
  dialog('Keyboard shortcuts', (close) => [
    facts(
      [keys('1', `${pages.length}`), 'Go to a page, in the order of the menu'],
      [keys('/'), 'Go to the page’s search or text box'],
      [keys('j', 'k'), 'The next or previous row; Enter opens it'],
      [keys('←', '→'), 'Read a chart, column by column'],
      [keys('Ctrl', 'Enter'), 'Send the form'],
      [keys('Esc'), 'Leave a text box, or close a dialog'],
    ),
    h('div.actions.end', button('Close', close)),
  ]);
}
