// A conversation. A reply that may not go to Telegram is sent there as a link to this page.

import { get, item } from '../../api.js';
import { h } from '../../dom.js';
import { whole } from '../../format.js';
import { href } from '../../route.js';
import { live } from '../../ui/live.js';
import { ago, backTo, badgeOf, card, empty, header, inline, link, localOnly, muted, notice, prose } from '../../ui/parts.js';
import { FORCED, LEVELS } from '../../words.js';

export function conversation({ id, signal }) {
  const load = () => get(item('conversations', id)).catch((error) => {
    if (error.status !== 404) throw error;
    return null;
  });
  return [backTo(href('conversations'), 'Conversations'), live(signal, 0, load, (one) => (one ? turns(one) : h('div.card',
    empty('This key has no such conversation', 'Only the key that holds one can read it. For one on Telegram, sign in with the bot’s key.'))))];
}

const turns = (one) => [
  header(one.title, inline(one.local_only && localOnly(), `The latest ${whole(one.turns.length)} of ${whole(one.turn_count)}, newest first.`)),
  one.turns.toReversed().map((turn) => card(`Turn ${turn.number}`, ago(turn.create_time), h('ul.entries',
    h('li.muted', prose(turn.message)),
    h('li',
      turn.level in FORCED ? notice('bad', prose(turn.reply)) : prose(turn.reply),
      turn.sources.map((source) => link(href('knowledge', source.document_id), `[${source.number}] ${source.title}`)),
      inline(badgeOf(LEVELS, turn.level), muted(turn.model), turn.model && link(href('requests', turn.request_id), 'See its attempts')))))),
];
