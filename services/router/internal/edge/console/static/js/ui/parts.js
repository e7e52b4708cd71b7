// The small pieces that pages are made of. A tone is good, warn, bad, plain, local or cloud.

import { h } from '../dom.js';
import { moment, relative } from '../format.js';
import { icon } from './icons.js';

export const brand = () => h('div.brand', h('img', { src: 'icon.svg', alt: '' }), 'Signalbox');
export const link = (href, ...text) => h('a', { href }, text);
export const muted = (...text) => h('span.muted', text);
export const dash = () => muted('–');
export const badge = (label, tone = 'plain') => h('span.badge', { class: tone }, label);
export const place = (local) => (local ? badge('Local', 'local') : badge('Cloud', 'cloud'));
export const localOnly = () => badge([icon('lock'), 'Local only'], 'local');
export const chips = (words) => h('span.chips', words.map((word) => h('code', word)));
export const inline = (...parts) => h('span.inline', parts);
/** Someone else's text, with its line breaks. */
export const prose = (text) => h('div.prose', text);

/** The badge of an enum's value, from one of the tables in words.js. */
export const badgeOf = (table, value) => table[value] && badge(...table[value]);

export const header = (title, summary, ...tools) =>
  h('header.page', h('div', h('h1', title), summary && h('p', summary)), h('div.actions', tools));

export const backTo = (href, title) => h('a.back', { href }, `← ${title}`);

/** A titled card. The aside goes opposite the title. */
export const card = (title, aside, ...body) => h('section.card', h('header', h('h2', title), aside && h('div.aside', aside)), body);

export const empty = (title, text, ...actions) => h('div.empty', h('strong', title), text && h('p', text), actions);
export const notice = (tone, ...text) => h('div.notice', { class: tone }, text);
export const failure = (error, ...more) => h('div.notice.bad', { role: 'alert' }, h('span.prose', capital(error.message)), more);

// The API's messages are lower-case phrases, unless they begin with a field's name.
const capital = (text) => text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());

/** A list of [name, value] pairs, without those that have no value. */
export const facts = (...pairs) => h('dl.facts', pairs.filter((pair) => pair?.[1]).map(([name, value]) => [h('dt', name), h('dd', value)]));

export const tile = (label, value, note, tone) => h('div.tile', h('span', label), h('strong', { class: tone }, value), h('small', note));

export const ago = (time) => h('time.ago', { datetime: time, title: moment(Date.parse(time)) }, relative(time));

setInterval(() => {
  for (const element of document.querySelectorAll('time.ago')) element.textContent = relative(element.dateTime);
}, 20_000);

/** Links that pick one of some [value, label] choices. */
export const tabs = (label, choices, chosen, hrefOf) => h('nav.segments', { 'aria-label': label },
  choices.map(([value, text]) => h('a', { href: hrefOf(value), 'aria-current': value === chosen && 'true' }, text)));
