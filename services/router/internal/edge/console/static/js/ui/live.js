// Regions that load from the API, and keep themselves current.

import { get } from '../api.js';
import { fill, h } from '../dom.js';
import { second } from '../format.js';
import { keepingFocus } from './focus.js';
import { failure, muted } from './parts.js';

const changes = new EventTarget();

/** Has every region load again, after something was changed. */
export const refresh = () => changes.dispatchEvent(new Event('refresh'));

/** Runs read now, on each refresh, and so many seconds after it ends, if any. Runs never overlap. */
export function poll(signal, seconds, read) {
  let timer;
  let running = false;
  let again = false;
  async function run() {
    if (signal.aborted) return;
    if ((again = running)) return;
    clearTimeout(timer);
    running = true;
    await read().catch(reportError);
    running = false;
    if (again) run();
    else if (seconds) timer = setTimeout(runIfSeen, seconds * 1000);
  }
  const runIfSeen = () => document.hidden || run();
  changes.addEventListener('refresh', run, { signal });
  if (seconds) document.addEventListener('visibilitychange', runIfSeen, { signal });
  run();
}

/** A region that shows render(await load()). When a load fails, what it last showed stays, marked as old. */
export function live(signal, seconds, load, render) {
  const trouble = h('div.trouble');
  const content = h('div.stack', h('div.loading', { 'aria-busy': 'true' }, 'Loading…'));
  let shown;
  let loadedAt;
  let reported;
  poll(signal, seconds, async () => {
    let data;
    try {
      data = await load();
    } catch (error) {
      if (reported === (reported = error.message)) return;
      if (!loadedAt) fill(content);
      fill(trouble, failure(error, loadedAt && muted(`This is as of ${second(loadedAt)}.`), h('button', { onclick: refresh }, 'Try again')));
      return;
    }
    fill(trouble);
    [loadedAt, reported] = [Date.now(), undefined];
    const text = JSON.stringify(data);
    if (text === shown || (seconds && shown && isSelecting(content))) return;
    shown = text;
    keepingFocus(content, () => fill(content, render(data)));
  });
  return h('div.live', trouble, content);
}

// Someone who is copying an id must not have it taken from under the pointer.
function isSelecting(region) {
  const selection = getSelection();
  return selection.type === 'Range' && !selection.isCollapsed && region.contains(selection.anchorNode) && region.matches(':hover');
}

/** A live list of the items in one field of a paged route, with a button for older ones. */
export function paged(signal, seconds, { path, query, field }, render) {
  let pages = 1;
  const load = async () => {
    const items = [];
    let token = '';
    for (let page = 0; page < pages && (token || !page); page++) {
      const reply = await get(path, { ...query, page_token: token });
      items.push(...reply[field]);
      token = reply.next_page_token;
    }
    return { items, more: Boolean(token) };
  };
  const older = () => {
    pages++;
    refresh();
  };
  return live(signal, seconds, load, ({ items, more }) =>
    [h('div.card', render(items)), more && h('button.more', { onclick: older }, 'Show older')]);
}
