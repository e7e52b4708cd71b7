// The spans of time that the overview can show, and their columns.

import { clock, minute, plainDay } from '../../format.js';

const [MINUTE, HOUR, DAY] = [60e3, 3600e3, 86_400e3];

export const RANGES = [
  { name: '1h', label: '1 hour', unit: 'minute', step: MINUTE, count: 60, tick: clock, title: minute, strides: [5, 10, 15, 30] },
  { name: '24h', label: '24 hours', unit: 'hour', step: HOUR, count: 24, tick: clock, title: minute, strides: [2, 3, 6, 12] },
  { name: '7d', label: '7 days', unit: 'day', step: DAY, count: 7, tick: plainDay, title: plainDay, strides: [1, 2] },
  { name: '30d', label: '30 days', unit: 'day', step: DAY, count: 30, tick: plainDay, title: plainDay, strides: [3, 5, 7, 14] },
];

const firstStart = ({ step, count }) => (Math.floor(Date.now() / step) - count + 1) * step;

/** The range's `since`. Days are the server's, so they are asked for by date. */
export const since = (range) => new Date(firstStart(range)).toISOString().slice(0, range.step === DAY ? 10 : undefined);

/** The start of each column: it covers the range and every row, on the hours of the server's zone. */
export function starts(range, rows) {
  const times = rows.map((row) => Date.parse(row.period));
  const shift = (times[0] ?? 0) % range.step;
  const first = Math.min(firstStart(range) + shift, ...times);
  const count = Math.floor((Math.max(Date.now(), ...times) - first) / range.step) + 1;
  return Array.from({ length: count }, (_, i) => first + i * range.step);
}

/** A column for each start, numbered by the viewer's clock so that ticks fall on round times. */
export const columnsAt = (range, times) => times.map((time) => ({
  tick: range.tick(time),
  title: range.title(time),
  ordinal: Math.floor((time - new Date(time).getTimezoneOffset() * MINUTE) / range.step),
}));
