import type { Evaluation } from './evaluation.js';
import type { Ruling } from './decision.js';

/** How many turns in a row have now named the same missing piece with no progress. */
export function strikesAfter(
  before: { strikes: number; missing: string | null },
  evaluation: Evaluation,
  ruling: Ruling,
): number {
  if (hasProgressed(evaluation)) return 0;
  if (evaluation.waited) return before.strikes;
  const sameMissing = ruling.missing === before.missing || (evaluation.verdict?.sameMissing ?? true);
  return sameMissing || evaluation.repeated ? before.strikes + 1 : 1;
}

function hasProgressed({ verdict, repeated, checkTrend }: Evaluation): boolean {
  if (checkTrend === 'fewer_failures') return true;
  if (repeated) return false;
  // With no evaluator, new work counts as progress unless the checks print the same as before.
  return verdict?.progressed ?? checkTrend !== 'same';
}
