// What appears over a page: dialogs, and a passing word that something was done.

import { fill, h } from '../dom.js';
import { button, form, submit } from './form.js';
import { refresh } from './live.js';

/** Opens a modal dialog, whose body is built from a function that closes it. */
export function dialog(title, build) {
  const element = h('dialog', { 'aria-label': title, onclose: () => element.remove() });
  fill(element, h('div.stack', h('h2', title), build(() => element.close())));
  document.body.append(element);
  element.showModal();
  return element;
}

/** Closes the open dialog, unless only its own button may. */
export const dismissDialog = () => document.querySelector('dialog:not([closedby=none])')?.close();

/** Opens a form in a dialog. Once act succeeds, it closes, shows any text returned, and refreshes the page. */
export function ask(title, { verb, danger, act }, ...body) {
  dialog(title, (close) => form(async (values) => {
    const done = await act(values);
    close();
    toast(done);
    refresh();
  }, body, h('div.actions.end', button('Cancel', close), submit(verb, danger ? 'danger' : 'primary'))));
}

let fading;

export function toast(text) {
  const element = fill(document.getElementById('toast'), text);
  clearTimeout(fading);
  fading = setTimeout(() => fill(element), 4000);
}

/** A button that copies an element's text. Over plain HTTP there is no clipboard, so it selects the text. */
export function copyButton(source) {
  const element = button('Copy', async () => {
    try {
      await navigator.clipboard.writeText(source.textContent);
      fill(element, 'Copied');
    } catch {
      getSelection().selectAllChildren(source);
      fill(element, 'Selected: press Ctrl+C');
    }
  });
  return element;
}
