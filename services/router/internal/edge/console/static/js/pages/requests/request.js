// A request, put together from its rows in the ledger.

import { millis, sum } from '../../format.js';
import { badge, badgeOf } from '../../ui/parts.js';
import { LEVELS, OUTCOMES } from '../../words.js';

const ASIDES = ['OPERATION_INTENT', 'OPERATION_MODERATION', 'OPERATION_NOTIFICATION'];

export const startOf = (attempt) => Date.parse(attempt.time);
export const costOf = (attempt) => Number(attempt.charge?.cost_nano_usd ?? 0) / 1e9;
export const nameOf = (attempt) => attempt.model || attempt.provider;

export function toneOf(attempt) {
  if (attempt.outcome !== 'OUTCOME_ANSWERED') return OUTCOMES[attempt.outcome]?.[1] ?? 'plain';
  return attempt.local ? 'local' : 'cloud';
}

/** Groups attempts by request, in the order given. A notification may belong to none. */
export const groupByRequest = (attempts) => [...Map.groupBy(attempts, (attempt) => attempt.request_id || attempt).values()].map(summarize);

export function summarize(rows) {
  const attempts = rows.toSorted((a, b) => startOf(a) - startOf(b) || a.number - b.number);
  const calls = attempts.filter((attempt) => !ASIDES.includes(attempt.operation));
  // An embedding that found passages for a chat is not its answer.
  const final = calls.findLast((attempt) => attempt.operation === 'OPERATION_CHAT') ?? calls.at(-1) ?? attempts.at(-1);
  const start = startOf(attempts[0]);
  return {
    id: final.request_id, attempts, final, start, facts: final.facts,
    length: Math.max(...attempts.map((attempt) => startOf(attempt) - start + millis(attempt.latency))),
    cost: sum(attempts, costOf),
    unpriced: attempts.some((attempt) => attempt.charge?.unpriced),
    input: sum(attempts, (attempt) => attempt.tokens?.input),
    output: sum(attempts, (attempt) => attempt.tokens?.output),
  };
}

export function result({ final }) {
  if (final.outcome !== 'OUTCOME_ANSWERED') return badgeOf(OUTCOMES, final.outcome);
  return final.operation === 'OPERATION_NOTIFICATION' ? badge('Delivered', 'good') : badgeOf(LEVELS, final.level) ?? badgeOf(OUTCOMES, final.outcome);
}
