import { svg } from '../dom.js';

const PATHS = {
  overview: 'M3 16V9M8 16V4M13 16v-5M17 16V7',
  playground: 'M3 5l5 5-5 5M10 15h7',
  requests: 'M3 5h8M6 10h11M3 15h6',
  handoffs: 'M10 9.5a3 3 0 1 0 0-6 3 3 0 0 0 0 6zM4 17c0-6 12-6 12 0',
  alerts: 'M5 14V8a5 5 0 0 1 10 0v6M3 14h14M8.5 17h3',
  knowledge: 'M10 5C8 3.5 5 3.5 3 4v11c2-.5 5-.5 7 1 2-1.5 5-1.5 7-1V4c-2-.5-5-.5-7 1v11',
  keys: 'M7 16.5a3.5 3.5 0 1 0 0-7 3.5 3.5 0 0 0 0 7zM9.5 10.5L16 4M13.5 6.5l2.5 2.5',
  replay: 'M4 7a6.5 6.5 0 1 1-.5 4M3.5 3v4h4',
  theme: 'M10 3a7 7 0 1 0 7 8 5.5 5.5 0 0 1-7-8z',
  keyboard: 'M2.5 5h15v10h-15zM6 8.5h.1M10 8.5h.1M14 8.5h.1M7 12h6',
  leave: 'M8 3H4v14h4M9 10h8M14 7l3 3-3 3',
  lock: 'M5 9h10v8H5zM7 9V6a3 3 0 0 1 6 0v3',
};

export const icon = (name) => svg('svg.icon', { viewBox: '0 0 20 20', 'aria-hidden': 'true' }, svg('path', { d: PATHS[name] }));
