import type { Thread } from '../journal/thread.js';
import { canAfford, shareLeft } from '../model/budget.js';
import type { Session } from '../session/session.js';

/** What one more step may add to a reservation. */
const STEP_TOKENS = 16_000;
const LEAST_SHARE_WORTH_A_SUMMARY = 0.2;

/**
 * A request is reserved as if the cache had lost it, so a long conversation stops fitting while much of a small budget
 * is unspent. A fresh one can go on spending it.
 */
export function isTooDear({ terms, memory }: Pick<Session, 'terms' | 'memory'>, thread: Thread): boolean {
  const { usage } = memory.ledger;
  const tokens = thread.mostTokens(terms.model);
  const freshTokens = thread.openingBytes + memory.provider.work.addedTokens;
  // After only one reply, a summary would undo all progress, so the conversation goes on for as long as it fits.
  const margin = thread.replies > 1 ? STEP_TOKENS : 0;
  return (
    thread.replies > 0 &&
    tokens > freshTokens + STEP_TOKENS / 2 &&
    shareLeft(terms, usage) > LEAST_SHARE_WORTH_A_SUMMARY &&
    !canAfford('work', tokens + margin, terms, usage) &&
    canAfford('work', freshTokens, terms, usage)
  );
}
