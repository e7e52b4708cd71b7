// Keeps the API key: for this tab, or for this browser if the user asks.

const NAME = 'signalbox.key';

export const storedKey = () => sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME) ?? '';

export function storeKey(key, remember) {
  forgetKey();
  (remember ? localStorage : sessionStorage).setItem(NAME, key);
}

export function forgetKey() {
  sessionStorage.removeItem(NAME);
  localStorage.removeItem(NAME);
}
