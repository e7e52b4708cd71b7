// Makes a key, and shows its secret once.

import { post } from '../../api.js';
import { h } from '../../dom.js';
import { storeKey } from '../../key.js';
import { ask, copyButton, dialog } from '../../ui/dialog.js';
import { button, checkbox, field, input, select } from '../../ui/form.js';
import { notice } from '../../ui/parts.js';

const RELEASES = ['diagnose', 'logs', 'attachments'];
const LIFETIMES = [['', 'Never'], ...[1, 7, 30, 90, 365].map((days) => [`${days * 86_400}s`, days === 1 ? 'In a day' : `In ${days} days`])];
const NUMBERS = [
  ['daily_usd', 'Dollars a day', { step: 'any' }], ['monthly_usd', 'Dollars a month', { step: 'any' }],
  ['daily_tokens', 'Tokens a day'], ['monthly_tokens', 'Tokens a month'],
  ['rpm', 'Requests a minute'], ['priority', 'Priority in queues', { min: null, placeholder: '0' }],
];

export function createKey({ keyless }, restart) {
  const name = field('Name', input('name', { required: true, maxlength: 64, placeholder: keyless ? 'ops' : 'ci' }), 'The ledger records callers by this name.');
  const act = async (values) => {
    const key = await post('keys', keyless ? { name: values.name, role: 'admin' } : settings(values));
    if (keyless) {
      // It is now the only way in, so it must outlast this tab.
      storeKey(key.secret, true);
      await restart();
    }
    showSecret(key, keyless);
  };
  // The first key is offered no limit or expiry, either of which could shut its holder out.
  ask(keyless ? 'Create the first key' : 'Create a key', { verb: 'Create', act }, keyless
    ? [notice('warn', 'It is an admin’s, and from then on every client needs a key. This browser stays signed in with it.'), name]
    : [name, limits()]);
}

const limits = () => [
  h('div.pairs',
    field('Role', select('role', [['caller', 'Caller'], ['admin', 'Admin']])),
    field('Expires', select('ttl', LIFETIMES)),
    NUMBERS.map(([name, label, attributes]) => field(label, input(name, { type: 'number', min: 0, placeholder: 'No limit', ...attributes })))),
  field('Only these targets', input('targets', { placeholder: 'Any' }), 'Providers or model ids, with commas between.'),
  checkbox('Keep all of its requests local', 'local_only'),
  h('fieldset.actions', h('legend', 'It may send these to a cloud'), RELEASES.map((release) => checkbox(release, release))),
];

const settings = (values) => ({
  name: values.name,
  role: values.role,
  ttl: values.ttl || undefined,
  targets: values.targets.split(/[\s,]+/).filter(Boolean),
  local_only: Boolean(values.local_only),
  allow_cloud: RELEASES.filter((release) => values[release]),
  // Empty is no limit, and zero allows nothing.
  ...Object.fromEntries(NUMBERS.filter(([name]) => values[name] !== '').map(([name]) => [name, Number(values[name])])),
});

function showSecret(key, signedIn) {
  const secret = h('code.secret', key.secret);
  const element = dialog(`The key for ${key.name}`, (close) => [
    h('p', 'Save it now: it is not shown again. Clients send it as a bearer token, and the command line reads ', h('code', 'SIGNALBOX_KEY'), '.'),
    secret,
    signedIn && h('p.hint', 'This browser is signed in with it until you sign out.'),
    h('div.actions.end', copyButton(secret), button('I have saved it', close, 'primary')),
  ]);
  // A stray Esc or Back must not lose it.
  element.setAttribute('closedby', 'none');
  element.oncancel = (event) => event.preventDefault();
}
