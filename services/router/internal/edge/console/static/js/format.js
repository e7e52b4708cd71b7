// Numbers, money and times, as people read them. The API may give a large number as a string.

const formatter = (options) => new Intl.NumberFormat('en-US', options).format;
const dater = (options) => new Intl.DateTimeFormat('en-GB', options).format;

export const whole = formatter({ maximumFractionDigits: 0 });
export const compact = formatter({ notation: 'compact', maximumSignificantDigits: 3 });
const cents = formatter({ style: 'currency', currency: 'USD' });
const fractions = formatter({ style: 'currency', currency: 'USD', maximumSignificantDigits: 3 });
const twoDigits = formatter({ style: 'currency', currency: 'USD', maximumSignificantDigits: 2 });

/** One call costs far less than a cent, which must not read as nothing. */
export const usd = (n) => (Math.abs(n) >= 0.1 ? cents(n) : twoDigits(n).replace(/\.\d$/, '$&0'));
export const usdTick = (n) => (n >= 1000 ? `$${compact(n)}` : fractions(n).replace(/\.\d$/, '$&0'));
export const signed = (n, format) => `${n > 0 ? '+' : n < 0 ? '−' : ''}${format(Math.abs(n))}`;
export const plural = (n, noun) => `${whole(n)} ${noun}${Number(n) === 1 ? '' : 's'}`;
export const sum = (items, value) => items.reduce((total, item) => total + Number(value(item) ?? 0), 0);

/** Only none is 0%, and only all is 100%. */
export function percent(part, all = 1) {
  const share = all > 0 ? 100 * part / all : 0;
  if (share > 0 && share < 0.1) return '<0.1%';
  if (share > 99 && share < 100) return `${Math.floor(share * 10) / 10}%`;
  return `${Number(share.toFixed(share < 10 ? 1 : 0))}%`;
}

/** The milliseconds in one of the API's durations, such as "1.5s". */
export const millis = (duration) => 1000 * parseFloat(duration ?? 0);

export function span(ms) {
  if (ms < 999.5) return `${ms < 10 ? Number(ms.toFixed(1)) : Math.round(ms)} ms`;
  const [size, unit] = [[172_800e3, 'd'], [7200e3, 'h'], [120e3, 'min']].find(([least]) => ms >= least) ?? [];
  return unit ? `${Math.round(2 * ms / size)} ${unit}` : `${Number((ms / 1000).toFixed(ms < 10_000 ? 2 : 0))} s`;
}

export function relative(time) {
  const ahead = Date.parse(time) - Date.now();
  if (Math.abs(ahead) < 60e3) return ahead > 5e3 ? 'within a minute' : 'just now';
  const length = Math.abs(ahead) < 120e3 ? '1 min' : span(Math.abs(ahead));
  return ahead > 0 ? `in ${length}` : `${length} ago`;
}

const CLOCK = { hour: '2-digit', minute: '2-digit' };
const DAY = { day: 'numeric', month: 'short' };
export const clock = dater(CLOCK);
export const second = dater({ ...CLOCK, second: '2-digit' });
export const day = dater(DAY);
export const minute = dater({ ...DAY, ...CLOCK });
export const moment = dater({ ...DAY, ...CLOCK, year: 'numeric', second: '2-digit', timeZoneName: 'short' });
/** For a date that has no zone, which Date.parse takes as UTC. */
export const plainDay = dater({ ...DAY, timeZone: 'UTC' });
