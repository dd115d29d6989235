import type { Conversation } from '../../journal/conversation.js';
import { canAfford, shareLeft } from '../../model/budget.js';
import type { JournalState } from '../../journal/state.js';
import type { Settings } from '../../store/settings.js';

/** What one more step may add to a reservation. */
const STEP_TOKENS = 16_000;
export const MIN_SHARE_WORTH_A_SUMMARY = 0.2;

/**
 * Whether only a summary lets the goal use the rest of its budget. A request must fit even if the cache has lost it, so
 * a long conversation stops fitting while a short one still does.
 */
export function isOverBudget(conversation: Conversation, state: JournalState, settings: Settings): boolean {
  const { usage } = state;
  const tokens = conversation.mostTokens(settings.model);
  const freshTokens = conversation.openingBytes + state.provider.work.addedTokens;
  // After only one reply, a summary would undo all progress, so the conversation goes on for as long as it fits.
  const margin = conversation.replies > 1 ? STEP_TOKENS : 0;
  return (
    conversation.replies > 0 &&
    tokens > freshTokens + STEP_TOKENS / 2 &&
    shareLeft(settings, usage) > MIN_SHARE_WORTH_A_SUMMARY &&
    !canAfford('work', tokens + margin, settings, usage) &&
    canAfford('work', freshTokens, settings, usage)
  );
}
