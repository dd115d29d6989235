// What the last reply means for the next request.
import type { Conversation } from '../../journal/conversation.js';
import type { ProviderLog } from '../../journal/provider-log.js';
import type { Limits } from '../../model/provider.js';

/** Ample for one step, and a small reservation against the budget. */
const USUAL_MAX_TOKENS = 32_000;
const MAX_DISCARDED = 4;
const MAX_OVERFLOWS = 3;

/** After a reply that was cut off, the model gets all the room that it has. */
export function maxTokensFor({ discarded }: Conversation, { maxOutputTokens }: Limits): number {
  return Math.min(maxOutputTokens, discarded > 0 ? Infinity : USUAL_MAX_TOKENS);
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
