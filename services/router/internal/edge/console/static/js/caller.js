// Finds out whose key is in use, and so what the console may show.

import { get } from './api.js';

/** Returns {name, admin, keyless}. Without a key, it tries the stored one. */
export async function identify(key) {
  try {
    const { name, role, keyless } = await get('caller', {}, key);
    return { name, keyless, admin: role === 'admin' };
  } catch (error) {
    if (error.status !== 503) throw error;
    return { name: '', keyless: false, admin: await routerTakesAsAdmin(key) };
  }
}

// With the tokens service down, the console is needed most, and the router still knows the role.
async function routerTakesAsAdmin(key) {
  try {
    await get('degradation', {}, key);
    return true;
  } catch (error) {
    if (error.status !== 403) throw error;
    return false;
  }
}
