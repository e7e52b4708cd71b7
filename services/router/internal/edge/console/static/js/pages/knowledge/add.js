import { post } from '../../api.js';
import { h } from '../../dom.js';
import { plural } from '../../format.js';
import { ask } from '../../ui/dialog.js';
import { checkbox, field, filePicker, input, textarea } from '../../ui/form.js';

const CHANGES = { CHANGE_CREATED: 'Added', CHANGE_UPDATED: 'Updated', CHANGE_NONE: 'Already there' };

export function addDocument() {
  const [text, source] = [textarea('text', { rows: 10 }), input('source')];
  const act = async (values) => {
    const added = await post('knowledge', { ...values, local_only: Boolean(values.local_only) });
    return `${CHANGES[added.change]}, in ${plural(added.passage_count, 'passage')}.`;
  };
  ask('Add a playbook', { verb: 'Add', act },
    field('Title', input('title', { placeholder: 'The text’s own, if left empty' })),
    field('Text', text, 'Markdown, HTML or plain text. Every key can read it.'),
    field('Source', source, 'A path or an address. A document with the same source is replaced.'),
    h('div.actions.spread', checkbox('Never send it to a cloud', 'local_only'), filePicker((content, name) => {
      [text.value, source.value] = [content, name];
    })));
}
