// What is shown in place of the console: the sign-in form, or why there is no server.

import { identify } from './caller.js';
import { h } from './dom.js';
import { storeKey } from './key.js';
import { button, checkbox, field, form, submit } from './ui/form.js';
import { brand, failure } from './ui/parts.js';

const gate = (title, ...body) => h('main.gate', h('div.card.stack', brand(), h('h1', title), body));

/** The reason, if any, is the error that ended the last key. */
export function signIn(reason) {
  document.title = 'Sign in · Signalbox';
  return gate('Sign in',
    reason && failure(reason),
    form(async ({ key, remember }) => {
      if (!/^[\x20-\x7e]+$/.test(key)) throw new Error('That is not an API key. Paste the key alone.');
      await identify(key);
      storeKey(key, Boolean(remember));
      // Nothing that the last user left in memory may remain.
      location.reload();
    },
    field('API key', h('input', { name: 'key', type: 'password', required: true, autocomplete: 'current-password' })),
    checkbox('Remember on this browser', 'remember'),
    submit('Sign in')),
    h('p.hint', 'An admin makes keys with ', h('code', 'signalbox keys create'), '. If every admin key is lost, restart with ', h('code', 'SIGNALBOX_ADMIN_KEY'), ' set.'));
}

export const unavailable = (error, retry) => gate('The console cannot start', failure(error), button('Try again', retry));
