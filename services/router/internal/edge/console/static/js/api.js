// Calls the public REST API.

import { storedKey } from './key.js';

const ROOT = new URL('../v1/', location.href);
const READ_TIMEOUT_MS = 20_000;

class ApiError extends Error {
  /** The status is 0 when the server gave none. */
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

/** Gets an 'unauthenticated' event when the key in use stops working. */
export const events = new EventTarget();

/** The absolute address of a route. Empty parameters are left out. */
export function address(path, query = {}) {
  const url = new URL(`./${path}`, ROOT);
  for (const [name, value] of Object.entries(query)) {
    if (value !== '' && value != null) url.searchParams.set(name, value);
  }
  return url;
}

/** A path with an id in it, which stays one segment whatever it holds. */
export const item = (collection, id, verb = '') => `${collection}/${encodeURIComponent(id)}${verb && `:${verb}`}`;

export const get = (path, query, key) => json(send('GET', address(path, query), { key, signal: AbortSignal.timeout(READ_TIMEOUT_MS) }));
export const post = (path, body, signal) => json(send('POST', address(path), { body, signal }));
export const remove = (path) => json(send('DELETE', address(path), {}));

/** Yields each message of a stream, and throws the error that ends a broken one. */
export async function* stream(path, body, signal) {
  const response = await send('POST', address(path), { body, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ''; ;) {
    const { done, value } = await reader.read().catch(unreachable);
    if (done) return;
    const lines = (rest + value).split('\n');
    rest = lines.pop();
    for (const line of lines) {
      const { result, error } = JSON.parse(line);
      if (error) throw new ApiError(error.message);
      yield result;
    }
  }
}

const json = async (response) => (await response).json().catch(unreachable);

async function send(method, url, { body, signal, key = storedKey() }) {
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const response = await fetch(url, { method, headers, signal, body: body && JSON.stringify(body) }).catch(unreachable);
  if (response.ok) return response;
  // A proxy's error page is not JSON.
  const reply = await response.json().catch(() => ({}));
  const error = new ApiError((reply.error ?? reply).message || `The server answered with status ${response.status}.`, response.status);
  if (response.status === 401 && key === storedKey()) events.dispatchEvent(new CustomEvent('unauthenticated', { detail: error }));
  throw error;
}

function unreachable(error) {
  if (error.name === 'AbortError') throw error;
  throw new ApiError(error.name === 'TimeoutError' ? 'Signalbox did not answer in time.' : 'Signalbox is not reachable. Check that it is running.');
}
