// What a model made of an alert.

import { h } from '../../dom.js';
import { href } from '../../route.js';
import { badge, card, empty, inline, link, localOnly, muted, notice, prose } from '../../ui/parts.js';

const part = (title, body) => h('section', h('h3', title), body);

export function triage(t) {
  if (!t || t.state === 'TRIAGE_STATE_PENDING') return card('Triage', '', empty('The triage is under way', 'It appears here when a model has answered.'));
  if (t.state === 'TRIAGE_STATE_SKIPPED') return card('Triage', '', empty('There was no triage', 'The alert was resolved before its turn came.'));
  return card('Triage', t.model && `written by ${t.model}`, h('div.stack',
    t.state === 'TRIAGE_STATE_FAILED' ? notice('bad', prose(t.text)) : [
      prose(t.summary),
      t.likely_cause && part('Likely cause', prose(t.likely_cause)),
      t.next_steps.length > 0 && part('Next steps', h('ol', t.next_steps.map((step) => h('li', prose(step))))),
    ],
    t.sources.length > 0 && part('From your knowledge', h('ul.entries', t.sources.map(source))),
    h('div.actions',
      t.handoff_receipt && link(href('handoffs', t.handoff_receipt), 'Open the handoff'),
      t.request_id && link(href('requests', t.request_id), 'See its attempts'))));
}

const source = (s) => h('li',
  inline(link(href('knowledge', s.document_id), `[${s.number}] ${s.title}`), muted(s.heading), s.local_only && localOnly(), s.model_derived && badge('Model-written')),
  h('div.prose.muted', s.text));
