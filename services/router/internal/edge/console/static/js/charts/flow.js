import { svg } from '../dom.js';
import { compact, sum, whole } from '../format.js';
import { fit, frame } from './frame.js';

const [NODE, GAP, LEAST, MOST_NODES] = [5, 8, 12, 11];

/** Ribbons from the names on the left to those on the right. A link is {from, to, value, tone}. */
export function flowChart(label, given) {
  const links = merged(given);
  const total = sum(links, (link) => link.value);
  const sides = [nodes(links, 'from'), nodes(links, 'to')];
  const perUnit = Math.min(190, 60 * Math.max(...sides.map((side) => side.length))) / total;
  const slot = (node) => Math.max(LEAST, node.value * perUnit) + GAP;
  const height = Math.max(...sides.map((side) => sum(side, slot)));
  for (const side of sides) {
    const spare = (height - sum(side, slot)) / side.length;
    let y = 0;
    for (const node of side) {
      node.top = y + (slot(node) + spare - node.value * perUnit) / 2;
      y += slot(node) + spare;
    }
  }
  const [source, target] = sides.map((side) => new Map(side.map((node) => [node.name, node])));
  links.sort((a, b) => source.get(a.from).top - source.get(b.from).top || target.get(a.to).top - target.get(b.to).top);

  return frame(label, height, (width) => {
    const margins = sides.map((side) => Math.min(width * 0.38, 52 + 7 * Math.max(...side.map((node) => node.name.length))));
    const [x1, x2] = [margins[0], width - margins[1]];
    const used = new Map();
    const claim = (node, size) => {
      const top = used.get(node) ?? node.top;
      used.set(node, top + size);
      return top;
    };
    const ribbon = ({ from, to, value, tone }) => {
      const size = value * perUnit;
      const [a, b, thick, bend] = [claim(source.get(from), size), claim(target.get(to), size), Math.max(1, size), (x1 + x2) / 2];
      const d = `M${x1} ${a}C${bend} ${a} ${bend} ${b} ${x2} ${b}v${thick}C${bend} ${b + thick} ${bend} ${a + thick} ${x1} ${a + thick}z`;
      return svg('path.mark.ribbon', { class: tone, d }, svg('title', `${from} → ${to}: ${whole(value)}`));
    };
    const end = (node, right) => svg('g', svg('title', `${node.name}: ${whole(node.value)}`),
      svg('rect.mark.node', { x: right ? x2 : x1 - NODE, y: node.top, width: NODE, height: Math.max(1, node.value * perUnit) }),
      svg('text', { x: right ? x2 + NODE + 6 : x1 - NODE - 6, y: node.top + node.value * perUnit / 2 + 4, 'text-anchor': right ? 'start' : 'end' },
        svg('tspan.name', fit(node.name, margins[Number(right)] - 48)), ` ${compact(node.value)}`));
    return [links.map(ribbon), sides.map((side, i) => side.map((node) => end(node, i === 1)))];
  });
}

function nodes(links, side) {
  return [...Map.groupBy(links, (link) => link[side])]
    .map(([name, own]) => ({ name, value: sum(own, (link) => link.value) }))
    .sort((a, b) => b.value - a.value);
}

// The smallest names on a crowded side become one.
function merged(links) {
  const [from, to] = ['from', 'to'].map((side) => {
    const kept = new Set(nodes(links, side).slice(0, MOST_NODES).map((node) => node.name));
    return (link) => (kept.has(link[side]) ? link[side] : 'others');
  });
  return [...Map.groupBy(links.filter((link) => link.value > 0), (link) => JSON.stringify([from(link), to(link), link.tone])).values()]
    .map((same) => ({ from: from(same[0]), to: to(same[0]), tone: same[0].tone, value: sum(same, (link) => link.value) }));
}
