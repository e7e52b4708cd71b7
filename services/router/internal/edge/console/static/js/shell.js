// The frame around every page: the menu, the banner, and who is signed in.

import { get } from './api.js';
import { fill, h } from './dom.js';
import { forgetKey } from './key.js';
import { listenForKeys, showShortcuts } from './keyboard.js';
import { PAGES } from './pages.js';
import { currentRoute, href } from './route.js';
import { toggleTheme } from './theme.js';
import { dismissDialog } from './ui/dialog.js';
import { keepingFocus } from './ui/focus.js';
import { icon } from './ui/icons.js';
import { poll, refresh } from './ui/live.js';
import { brand, empty, header, link } from './ui/parts.js';
import { FORCED } from './words.js';

const MOST_COUNTED = 99;

/** restart builds the console again, for a key that has changed. */
export function shell(caller, signal, restart) {
  const allowed = PAGES.filter((page) => caller.admin || !page.admin);
  const pages = allowed.filter((page) => !page.unlisted);
  const counts = { handoffs: h('span.count'), alerts: h('span.count') };
  const links = pages.map((page) => h('a', { href: href(page.name) }, icon(page.name), page.title, counts[page.name]));
  const banner = h('div.banner', { role: 'status' });
  const main = h('main', { tabindex: -1 });

  let visit = new AbortController();
  let place;
  function open() {
    visit.abort();
    visit = new AbortController();
    dismissDialog();
    refresh(); // the menu's counts must agree with the new page
    const { page: name, id, query } = currentRoute();
    const page = PAGES.find((known) => known.name === name);
    document.title = `${page?.title ?? 'Not found'} · Signalbox`;
    links.forEach((a, i) => { a.ariaCurrent = pages[i] === page ? 'page' : null; });
    keepingFocus(main, () => fill(main, allowed.includes(page)
      ? ((id && page.detail) || page.main)({ caller, id, query, restart, signal: AbortSignal.any([signal, visit.signal]) })
      : missing(page)));
    if (place === (place = href(name, id))) return;
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  }
  addEventListener('hashchange', open, { signal });
  listenForKeys(pages, signal);
  open();
  watch(caller, signal, counts, banner);

  return h('div.shell',
    h('button.skip', { onclick: () => main.focus() }, 'Skip to the page'),
    h('aside', brand(), h('nav', { 'aria-label': 'Pages' }, links), account(caller, pages)),
    h('div.work', banner, main));
}

function missing(page) {
  const back = link(href('overview'), 'Go to the overview');
  return page
    ? [header(page.title), h('div.card', empty('This page needs an admin’s key', 'Sign out, and sign in with one.', back))]
    : [header('Not found'), h('div.card', empty('There is no such page', '', back))];
}

function account(caller, pages) {
  const tool = (name, label, onclick) => h('button.tool', { 'aria-label': label, title: label, onclick }, icon(name));
  const signOut = () => {
    forgetKey();
    location.reload();
  };
  return h('div.account',
    h('div.who', h('strong', caller.keyless ? 'No key needed' : caller.name || 'Signed in'),
      h('span', caller.keyless ? 'This machine only' : caller.admin ? 'Admin' : 'Caller')),
    tool('keyboard', 'Keyboard shortcuts', () => showShortcuts(pages)),
    tool('theme', 'Switch between light and dark', toggleTheme),
    !caller.keyless && tool('leave', 'Sign out', signOut));
}

// What needs a person shows on every page. A page reports its own failures, so these are dropped.
function watch(caller, signal, counts, banner) {
  const show = (element, n) => fill(element, n > MOST_COUNTED ? `${MOST_COUNTED}+` : n > 0 && n);
  const quietly = (read) => poll(signal, 5, () => read().catch(() => {}));
  quietly(async () => show(counts.alerts, (await get('alerts', { state: 'ALERT_STATE_FIRING', page_size: MOST_COUNTED + 1 })).alerts.length));
  if (!caller.admin) return;
  let shown;
  quietly(async () => {
    const { level, waiting_handoffs: waiting } = await get('degradation');
    show(counts.handoffs, Number(waiting));
    if (shown !== (shown = level)) fill(banner, FORCED[level] && [`${FORCED[level]} `, link(href('overview'), 'Lift it on the overview')]);
  });
}
