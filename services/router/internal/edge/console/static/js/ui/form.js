// Controls, and forms that report their own failures.

import { fill, h } from '../dom.js';
import { failure } from './parts.js';

export const button = (label, onclick, kind) => h('button', { type: 'button', class: kind, onclick }, label);
export const submit = (label, kind = 'primary') => h('button', { class: kind }, label);
export const field = (label, control, hint) => h('label.field', h('span', label), control, hint && h('small', hint));
export const input = (name, attributes) => h('input', { name, autocomplete: 'off', spellcheck: 'false', ...attributes });
export const checkbox = (label, name) => h('label.check', h('input', { type: 'checkbox', name }), label);

/** Some browsers check spelling in their maker's cloud, where a log must not go. */
export const textarea = (name, attributes) => h('textarea', { name, required: true, spellcheck: 'false', ...attributes });

/** A menu of [value, label] choices. */
export const select = (name, choices, chosen) =>
  h('select', { name }, choices.map(([value, label]) => h('option', { value, selected: value === chosen }, label)));

/** A form that passes its values, and the button pressed, to act. Text is trimmed, except in a text area. */
export function form(act, ...children) {
  const trouble = h('div.trouble');
  const element = h('form.stack', { onsubmit }, children, trouble);
  async function onsubmit(event) {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = 'true';
    fill(trouble);
    try {
      const values = [...new FormData(element)].map(([name, value]) => [name, element.elements[name].type === 'textarea' ? value : value.trim()]);
      await act(Object.fromEntries(values), event.submitter);
    } catch (error) {
      fill(trouble, failure(error)).scrollIntoView({ block: 'nearest' });
    }
    element.ariaBusy = null;
  }
  return element;
}

/** A button that reads a text file from the user's disk. */
export function filePicker(onread) {
  const onchange = async () => {
    const [file] = picker.files;
    if (file) onread(decode(new Uint8Array(await file.arrayBuffer())), file.name);
    picker.value = '';
  };
  const picker = h('input', { type: 'file', hidden: true, onchange });
  return [button('Open a file…', () => picker.click()), picker];
}

// Windows saves "Unicode" text as UTF-16, with a mark.
function decode(bytes) {
  const encoding = { 0xfffe: 'utf-16le', 0xfeff: 'utf-16be' }[bytes[0] << 8 | bytes[1]];
  return new TextDecoder(encoding).decode(bytes);
}
