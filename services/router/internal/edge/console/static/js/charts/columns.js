import { fill, h, svg } from '../dom.js';
import { frame, swatch, ticks } from './frame.js';

const [TOP, BOTTOM] = [8, 22];

/**
 * Stacked columns, read by pointer or arrow keys. A series is {label, tone, values}, and a column
 * is {tick, title, ordinal}. Ticks go where the ordinal divides by the first of the strides that fits.
 */
export function columnChart({ label, columns, series, format, tickFormat = format, finest, strides = [1], height = 190 }) {
  const drawn = (s, i) => Math.max(0, s.values[i]);
  const scale = ticks(Math.max(...columns.map((_, i) => series.reduce((total, s) => total + drawn(s, i), 0))), 4, finest);
  const left = 10 + 7 * Math.max(...scale.map((value) => tickFormat(value).length));
  const y = (value) => height - BOTTOM - (height - TOP - BOTTOM) * value / scale.at(-1);
  const cursor = svg('rect.cursor', { y: TOP, height: height - TOP - BOTTOM });
  const tip = h('div.tip', { 'aria-live': 'polite' });
  let pitch;
  let chosen = -1;

  const chart = frame(label, height, (width) => {
    pitch = (width - left) / columns.length;
    const thickness = Math.min(44, Math.max(1, pitch * 0.74));
    const middle = (i) => left + (i + 0.5) * pitch;
    const room = 14 + 7 * Math.max(...columns.map((column) => column.tick.length));
    const every = strides.find((n) => n * pitch >= room) ?? strides.at(-1);
    return [
      scale.map((value) => [
        svg('line.grid', { x1: left, x2: width, y1: y(value), y2: y(value) }),
        svg('text', { x: left - 8, y: y(value) + 4, 'text-anchor': 'end' }, tickFormat(value)),
      ]),
      cursor,
      columns.map((column, i) => {
        let base = 0;
        return [
          series.filter((s) => drawn(s, i) > 0).map((s) => {
            const bottom = y(base);
            const size = Math.max(1, bottom - y(base += drawn(s, i)));
            return svg('rect.mark', { class: s.tone, x: middle(i) - thickness / 2, width: thickness, y: bottom - size, height: size });
          }),
          column.ordinal % every === 0 && middle(i) + room / 2 - 7 <= width &&
            svg('text', { x: middle(i), y: height - 5, 'text-anchor': 'middle' }, column.tick),
        ];
      }),
    ];
  });

  function choose(i) {
    chosen = columns[i] ? i : -1;
    cursor.setAttribute('width', chosen < 0 ? 0 : pitch);
    if (chosen < 0) return fill(tip);
    cursor.setAttribute('x', left + i * pitch);
    tip.classList.toggle('left', i >= columns.length / 2);
    return fill(tip, h('strong', columns[i].title), series.toReversed().map((s) => h('div', swatch(s.tone), s.label, h('b', format(s.values[i])))));
  }
  chart.tabIndex = 0;
  chart.ariaLabel = label;
  chart.role = 'group';
  chart.onpointermove = (event) => choose(Math.floor((event.clientX - chart.getBoundingClientRect().left - left) / pitch));
  chart.onpointerleave = chart.onblur = () => choose(-1);
  chart.onkeydown = ({ key }) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (by) choose(chosen < 0 ? columns.length - 1 : Math.min(columns.length - 1, Math.max(0, chosen + by)));
  };
  chart.append(tip);
  return chart;
}
