// Starts the console, or asks for a key.

import { events } from './api.js';
import { identify } from './caller.js';
import { fill } from './dom.js';
import { forgetKey, storedKey } from './key.js';
import { shell } from './shell.js';
import { signIn, unavailable } from './signin.js';
import { applyTheme } from './theme.js';
import { dismissDialog } from './ui/dialog.js';

let current = new AbortController();

function show(build) {
  current.abort();
  current = new AbortController();
  dismissDialog();
  const app = fill(document.getElementById('app'), build(current.signal));
  app.querySelector('.gate input')?.focus();
}

async function start() {
  try {
    const caller = await identify();
    show((signal) => shell(caller, signal, start));
  } catch (error) {
    if (error.status !== 401) show(() => unavailable(error, start));
  }
}

events.addEventListener('unauthenticated', ({ detail: error }) => {
  if (document.querySelector('.gate form')) return;
  const reason = storedKey() && error;
  forgetKey();
  show(() => signIn(reason));
});

applyTheme();
start();
