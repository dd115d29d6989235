// What the last reply means for the next request.
import type { Conversation } from '../../journal/conversation.js';
import type { ProviderLog } from '../../journal/provider-log.js';
import type { Limits } from '../../model/provider.js';

/** The guide to Opus 5.6 asks for `wanted` in agentic coding, since a reply that is cut off is paid for and dropped. */
const STEP_TOKENS = { wanted: 128_000, min: 32_000 };
const MAX_DISCARDED = 4;
const MAX_OVERFLOWS = 3;

/**
 * The room for a step's reply, which the budget may lower. Some servers reject a request whose prompt and `max_tokens`
 * together pass the context, and that would cost the conversation. After a reply that was cut off, the model gets all
 * the room that it has.
 */
export function maxTokensFor(
  conversation: Conversation,
  { maxOutputTokens, contextTokens }: Limits,
  { tooLongAt }: ProviderLog,
): number {
  if (conversation.discarded > 0) return maxOutputTokens;
  // The estimate counts three bytes as a token, and dense text has fewer.
  const free = Math.min(contextTokens, tooLongAt) - conversation.estimatedTokens - conversation.uncountedBytes;
  return Math.min(maxOutputTokens, STEP_TOKENS.wanted, Math.max(free, STEP_TOKENS.min));
}

/** Why the goal is blocked, if it is. */
export function obstacleIn(
  { reply, discarded }: Conversation,
  { overflows }: ProviderLog,
  model: string,
): string | undefined {
  if (reply?.stop === 'refused') {
    return `The model declined to go on (${reply.why}). Steer it with \`goal say\`, or try \`goal resume --model NAME\`.`;
  }
  if (discarded >= MAX_DISCARDED) {
    return `${discarded} replies in a row could not be used. \`goal resume\` tries again, and takes --model.`;
  }
  if (overflows < MAX_OVERFLOWS) return undefined;
  return `The context of ${model} is too small for this work: ${MAX_OVERFLOWS} fresh conversations in a row overflowed it at once. Run \`goal resume --model NAME\` with a larger model, or give the server more context and run \`goal resume\`.`;
}

export function noteOnReply({ reply, messages }: Conversation): string | undefined {
  if (reply?.stop === 'continue') return 'Your reply was cut off at the length limit. Go on from where it stopped.';
  if (reply?.stop === 'cut') {
    return 'Your last reply ran past the length limit and was dropped, and none of its calls was run. Take a smaller step: write a large file in parts.';
  }
  // If the conversation ends with the model's own paused reply, only the very next request may send it that way.
  return messages.at(-1)?.role === 'assistant' && reply?.stop !== 'resend' ? 'Go on.' : undefined;
}
