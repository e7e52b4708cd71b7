// Light or dark: the system's choice, until the user makes one.

const NAME = 'signalbox.theme';

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(NAME) ?? '';
}

export function toggleTheme() {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (localStorage.getItem(NAME) ?? system) === 'dark' ? 'light' : 'dark';
  if (next === system) localStorage.removeItem(NAME);
  else localStorage.setItem(NAME, next);
  applyTheme();
}
