import { get, item, remove } from '../../api.js';
import { h } from '../../dom.js';
import { compact, usd, whole } from '../../format.js';
import { href } from '../../route.js';
import { ask } from '../../ui/dialog.js';
import { button } from '../../ui/form.js';
import { live } from '../../ui/live.js';
import { ago, badge, empty, header, inline, link, localOnly, muted, notice } from '../../ui/parts.js';
import { table } from '../../ui/table.js';
import { createKey } from './create.js';

const hasExpired = (key) => Date.parse(key.expire_time) <= Date.now();
const isActive = (key) => !key.revoke_time && !hasExpired(key);

export function keys({ caller, signal, restart }) {
  const none = caller.keyless
    ? empty('No key is needed yet', 'Signalbox answers this machine only. Create a key to let other machines in, and to give each caller a budget.')
    : empty('No stored keys', 'You are signed in with SIGNALBOX_ADMIN_KEY. Give each caller a key of its own, so that the ledger tells them apart.');
  return [
    header('Keys', 'Who may call Signalbox, and within what limits.',
      button(caller.keyless ? 'Create the first key' : 'Create a key', () => createKey(caller, restart), 'primary')),
    live(signal, 0, () => get('keys'), ({ keys: all }) => h('div.card', all.length ? list(all, caller) : none)),
  ];
}

const list = (all, caller) => table([
  ['Name', (key) => inline(link(href('requests', '', { key: key.name }), h('b', key.name)), key.name === caller.name && muted('you'))],
  ['Role', (key) => (key.role === 'admin' ? 'Admin' : 'Caller')],
  ['State', state],
  ['Budgets', (key) => budgets(key) || muted('none')],
  ['Rules', rules, 'wide'],
  ['Created', (key) => ago(key.create_time), 'number'],
  ['', (key) => isActive(key) && h('button', { 'aria-label': `Revoke ${key.name}`, onclick: () => revoke(key, all, caller) }, 'Revoke'), 'number'],
], all.toSorted((a, b) => isActive(b) - isActive(a)));

function state(key) {
  if (key.revoke_time) return [badge('Revoked'), h('small', ago(key.revoke_time))];
  if (hasExpired(key)) return [badge('Expired', 'warn'), h('small', ago(key.expire_time))];
  return [badge('Active', 'good'), key.expire_time && h('small', 'expires ', ago(key.expire_time))];
}

function budgets(key) {
  const tokens = (n) => `${compact(n)} tokens`;
  const set = [[key.daily_usd, usd, 'day'], [key.monthly_usd, usd, 'month'], [key.daily_tokens, tokens, 'day'], [key.monthly_tokens, tokens, 'month']]
    .filter(([limit]) => limit != null);
  return set.length > 0 && set.map(([limit, format, period]) => h('div', `${format(limit)} a ${period}`));
}

function rules(key) {
  const text = [
    key.targets.length && `only ${key.targets.join(', ')}`,
    key.rpm && `${whole(key.rpm)} requests a minute`,
    key.priority && `priority ${key.priority}`,
  ].filter(Boolean).join(' · ');
  const released = key.allow_cloud.length > 0 && badge(`May send ${key.allow_cloud.join(', ')} to a cloud`, 'warn');
  return text || released || key.local_only ? inline(key.local_only && localOnly(), released, text) : muted('none');
}

function revoke(key, all, caller) {
  const lastAdmin = caller.name !== 'admin' && key.role === 'admin' && !all.some((other) => other !== key && other.role === 'admin' && isActive(other));
  ask(`Revoke ${key.name}?`, { verb: 'Revoke', danger: true, act: () => remove(item('keys', key.name)).then(() => 'Revoked.') },
    h('p', 'It stops working within seconds, for good, and its name cannot be used again.'),
    key.name === caller.name && notice('warn', 'You are signed in with this key, and will be signed out.'),
    lastAdmin && notice('bad', 'It is the last stored admin’s key. Only SIGNALBOX_ADMIN_KEY can then let an admin in.'));
}
