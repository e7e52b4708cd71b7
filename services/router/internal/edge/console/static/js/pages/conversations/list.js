import { h } from '../../dom.js';
import { whole } from '../../format.js';
import { href } from '../../route.js';
import { paged } from '../../ui/live.js';
import { ago, dash, empty, header, localOnly } from '../../ui/parts.js';
import { table } from '../../ui/table.js';

export const conversations = ({ signal }) => [
  header('Conversations', 'Those of this key. No other key can read them.'),
  paged(signal, 5, { path: 'conversations', field: 'conversations' }, (items) => (items.length ? table([
    ['Conversation', (one) => [h('span.clamp', one.title), h('small', one.id)], 'wide'],
    ['Privacy', (one) => (one.local_only ? localOnly() : dash())],
    ['Turns', (one) => whole(one.turn_count), 'number'],
    ['Last used', (one) => ago(one.update_time), 'number'],
  ], items, (one) => href('conversations', one.id)) : empty('This key has no conversations'))),
];
