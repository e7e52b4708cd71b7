// What charts share: a frame that redraws to fit, round scales, and legends.

import { fill, h, svg } from '../dom.js';

/** A chart of a fixed height. draw gets the width, so that text is never scaled. */
export function frame(label, height, draw) {
  const canvas = svg('svg', { height, role: 'img', 'aria-label': label });
  const element = h('div.chart', canvas);
  let drawn = 0;
  new ResizeObserver(([{ contentRect: { width } }]) => {
    if (width && width !== drawn) fill(canvas, draw(drawn = width));
  }).observe(element);
  return element;
}

/** About so many round values, from 0 to at least most, with steps no finer than finest. */
export function ticks(most, count, finest = 0) {
  const rough = Math.max((most || 1) / count, finest);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * (1 - 1e-9));
  return Array.from({ length: Math.max(1, Math.ceil(most / step - 1e-9)) + 1 }, (_, i) => i * step);
}

/** Shortens a label to about a width in pixels. */
export function fit(text, width) {
  const letters = [...text];
  const room = Math.floor(width / 6.4);
  return letters.length > room ? `${letters.slice(0, room - 1).join('')}…` : text;
}

export const swatch = (tone) => h('i.swatch', { class: tone });

/** A legend of {label, tone} series. */
export const legend = (series) => h('ul.legend', series.map(({ label, tone }) => h('li', swatch(tone), label)));
