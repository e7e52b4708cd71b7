import { svg } from '../dom.js';
import { span } from '../format.js';
import { fit, frame, ticks } from './frame.js';

const [ROW, AXIS] = [44, 22];

/** Bars on one axis of milliseconds. A bar is {label, start, length, tone}. */
export function timeline(label, bars) {
  const height = bars.length * ROW + AXIS + 4;
  return frame(label, height, (width) => {
    const scale = ticks(Math.max(...bars.map((bar) => bar.start + bar.length)), Math.min(8, width / 110), 1);
    const x = (ms) => 1 + (width - 2) * ms / scale.at(-1);
    return [
      scale.map((ms, i) => [
        svg('line.grid', { x1: x(ms), x2: x(ms), y2: height - AXIS + 2 }),
        svg('text', { x: x(ms), y: height - 5, 'text-anchor': i === 0 ? 'start' : i === scale.length - 1 ? 'end' : 'middle' }, span(ms)),
      ]),
      bars.map((bar, i) => {
        const text = fit(`${bar.label} · ${span(bar.length)}`, width);
        const [left, size] = [Math.min(x(bar.start), width - 3), Math.max(3, x(bar.length) - 1)];
        return [
          svg('text.name', { x: Math.max(4, Math.min(left, width - 6.4 * text.length)), y: i * ROW + 16 }, text),
          svg('rect.mark', { class: bar.tone, x: left, y: i * ROW + 22, width: size, height: 14, rx: 2 }),
        ];
      }),
    ];
  });
}
