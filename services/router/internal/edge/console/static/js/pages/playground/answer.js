// An answer, shown as it arrives. Neither a canned reply nor half an answer may look like one.

import { stream } from '../../api.js';
import { fill, h } from '../../dom.js';
import { span, whole } from '../../format.js';
import { href } from '../../route.js';
import { button } from '../../ui/form.js';
import { refresh } from '../../ui/live.js';
import { badge, badgeOf, failure, inline, link, muted, notice, prose } from '../../ui/parts.js';
import { FORCED, LEVELS, spaced } from '../../words.js';

/** Fills a region with the answer to a request. ondecision gets the decision, and who answered. */
export async function streamAnswer(region, request, ondecision) {
  const stop = new AbortController();
  const [text, thoughts, head, foot] = [prose(), prose(), h('div.actions.spread'), h('div.stack')];
  const thinking = h('details', { hidden: true }, h('summary', 'Reasoning'), thoughts);
  const busy = (label) => fill(head, muted(label), button('Stop', () => stop.abort()));
  text.classList.add('answer');
  busy('Waiting for a model…');
  fill(region, head, thinking, text, foot);

  const began = performance.now();
  let last;
  try {
    for await (last of stream('generate:stream', request, stop.signal)) {
      if (last.decision) {
        ondecision(last.decision, last.level in FORCED ? '' : last.model);
        busy(`${last.model} is answering…`);
      }
      if (last.reasoning) thinking.hidden = false;
      thoughts.append(last.reasoning);
      if (last.level in FORCED) fill(foot, notice('bad', prose(last.text)));
      else text.append(last.text);
    }
    if (!last?.usage) throw new Error('The answer is incomplete: the connection ended early.');
    fill(head, outcome(last));
    foot.append(receipt(last, performance.now() - began));
  } catch (error) {
    const stopped = stop.signal.aborted;
    fill(head, badge(stopped ? 'Stopped' : text.textContent ? 'Incomplete' : 'No answer', stopped ? 'plain' : 'bad'));
    fill(foot, !stopped && failure(error), last && link(href('requests', last.request_id), 'See its attempts'));
  }
  refresh();
}

const outcome = (reply) => inline(
  reply.finish_reason === 'FINISH_REASON_REFUSAL' ? badge('Refused for safety', 'bad') : badgeOf(LEVELS, reply.level),
  h('b', reply.model),
  reply.cause && muted(`cause: ${spaced(reply.cause)}`),
  reply.finish_reason === 'FINISH_REASON_LENGTH' && badge('Cut short', 'warn'),
  reply.lowered_max_tokens > 0 && muted(`a budget capped it at ${whole(reply.lowered_max_tokens)} tokens`));

const receipt = ({ usage, request_id: id, handoff_receipt: handoff }, ms) => h('div.actions.spread',
  muted(`${whole(usage.input_tokens)} tokens in, ${whole(usage.output_tokens)} out${usage.estimated ? ' (estimated)' : ''} · ${span(ms)}`),
  inline(handoff && link(href('handoffs', handoff), 'Open the handoff'), link(href('requests', id), 'See its attempts')));
