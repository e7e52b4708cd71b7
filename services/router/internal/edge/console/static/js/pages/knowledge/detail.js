import { get, item, post, remove } from '../../api.js';
import { h } from '../../dom.js';
import { whole } from '../../format.js';
import { go, href } from '../../route.js';
import { ask } from '../../ui/dialog.js';
import { button } from '../../ui/form.js';
import { live } from '../../ui/live.js';
import { ago, backTo, badge, card, facts, header, inline, localOnly } from '../../ui/parts.js';

/** The marks of a document or a passage. */
export const kind = (d) => inline(d.playbook ? badge('Playbook') : badge('Note', 'warn'), d.model_derived && badge('Model-written'), d.local_only && localOnly());

export function knowledgeDocument({ caller, id, signal }) {
  const promote = () => ask('Make this note a playbook?',
    { verb: 'Make it a playbook', act: () => post(item('knowledge', id, 'promote')).then(() => 'It is a playbook now.') },
    h('p', 'A model wrote it. Every key will be able to read it, and a close match will lower a request’s complexity.'));
  const erase = () => ask('Delete this document?', {
    verb: 'Delete', danger: true,
    act: async () => {
      await remove(item('knowledge', id));
      // The page must be gone before the refresh that follows would ask for it again.
      await new Promise((left) => {
        addEventListener('hashchange', left, { once: true });
        go('knowledge');
      });
      return 'Deleted.';
    },
  }, h('p', 'It cannot be brought back.'));

  return [
    backTo(href('knowledge'), 'Knowledge'),
    live(signal, 0, () => get(item('knowledge', id)), (d) => [
      header(d.title, kind(d),
        caller.admin && !d.playbook && button('Promote', promote, 'primary'),
        (caller.admin || d.owner === caller.name) && button('Delete', erase)),
      h('div.columns.uneven',
        card('Text', 'as it was given', h('div.prose.mono', d.text)),
        card('Details', '', facts(
          ['Source', d.source], ['Added by', d.owner], ['Conversation', d.conversation_id], ['Passages', whole(d.passage_count)],
          ['Added', ago(d.create_time)], ['Updated', ago(d.update_time)], ['Id', h('code', d.id)]))),
    ]),
  ];
}
