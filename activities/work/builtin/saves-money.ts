import { endingDue } from '../../../workflows/state/caps.js';
import type { Conversation } from '../../journal/conversation.js';
import type { JournalState } from '../../journal/state.js';
import { shareLeft } from '../../model/budget.js';
import { priceOf } from '../../model/catalog.js';
import type { Settings } from '../../store/settings.js';
import { MIN_SHARE_WORTH_A_SUMMARY } from './over-budget.js';

/** A smaller conversation is worth more to the model than a summary would save. */
const MIN_TOKENS = 80_000;
/** The default of `--compact-at`. A user who sets more wants the model to keep that much, whatever it costs. */
const USUAL_LIMIT_TOKENS = 150_000;
const MIN_MS_WORTH_A_SUMMARY = 10 * 60_000;

/**
 * Whether to summarise now only because every step pays for the whole conversation again. At the start of a turn the
 * model is in the middle of nothing, and once the cache has expired the whole must be paid for in full anyway.
 */
export function savesMoney(conversation: Conversation, state: JournalState, settings: Settings, now: number): boolean {
  const tokens = conversation.estimatedTokens;
  return (
    tokens > Math.max(MIN_TOKENS, 2 * (conversation.openingTokens + state.provider.work.addedTokens)) &&
    settings.compactAtTokens <= USUAL_LIMIT_TOKENS &&
    (state.turn.steps === 0 || state.provider.work.hasCacheExpired(now)) &&
    priceOf(settings.model, settings, tokens).input > 0 &&
    !isNearItsEnd(state, settings, now)
  );
}

/** A cap may end the goal with this turn, which leaves too few steps to earn back the price of a summary. */
function isNearItsEnd({ goal, usage }: JournalState, settings: Settings, now: number): boolean {
  const afterThisTurn = { ...goal, turns: goal.turns + 1, strikes: goal.strikes + 1 };
  return (
    endingDue(afterThisTurn, now + Math.max(MIN_MS_WORTH_A_SUMMARY, settings.everyMs ?? 0)) !== null ||
    shareLeft(settings, usage) <= MIN_SHARE_WORTH_A_SUMMARY
  );
}
