import type { Outcome } from '../../workflows/contract.js';
import type { Thread } from '../journal/thread.js';
import { request } from '../model/request.js';
import type { Session } from '../session/session.js';
import { compact, needsCompaction } from './compaction.js';

/** Ample for one step, and a small reservation against the budget. A reply that is cut off gets the model's most. */
const USUAL_MAX_TOKENS = 32_000;
const MOST_DISCARDED = 4;
const MOST_CRAMPED = 3;
const STARTS_BACKGROUND = /[^&>|]&(?![&>])|\b(nohup|setsid|daemon)/;

/** Asks the model for its next step, after dealing with the way that its last reply stopped. */
export async function step(session: Session, thread: Thread): Promise<Outcome | undefined> {
  const { terms, journal } = session;
  const limits = await session.limits(terms.model);
  const obstacle = obstacleIn(thread) ?? lackOfRoom(session);
  if (obstacle) return { kind: 'blocked', reason: obstacle };
  if (needsCompaction(session, thread, limits)) return compact(session, thread, limits);

  const maxTokens = Math.min(limits.maxOutputTokens, thread.discarded > 0 ? Infinity : USUAL_MAX_TOKENS);
  const notes = [noteOnReply(thread), noteOnShell(session)].filter(Boolean);
  if (notes.length > 0) journal.append({ type: 'message', role: 'work', text: notes.join('\n\n') });
  session.doing('waiting for the model');
  return request(session, { role: 'work', thread, maxTokens });
}

function obstacleIn({ reply, discarded }: Thread): string | undefined {
  if (reply?.fate === 'refused') {
    return `The model declined to go on (${reply.why}). Steer it with \`goal say\`, or try \`goal resume --model NAME\`.`;
  }
  if (discarded < MOST_DISCARDED) return undefined;
  return `${discarded} replies in a row could not be used. \`goal resume\` tries again, and takes --model.`;
}

function lackOfRoom({ memory, terms }: Session): string | undefined {
  if (memory.provider.work.cramped < MOST_CRAMPED) return undefined;
  return `The context of ${terms.model} is too small for this work: ${MOST_CRAMPED} fresh conversations in a row overflowed it at once. Run \`goal resume --model NAME\` with a larger model, or give the server more context and run \`goal resume\`.`;
}

function noteOnReply({ reply, messages }: Thread): string | undefined {
  if (reply?.fate === 'continue') return 'Your reply was cut off at the length limit. Go on from where it stopped.';
  if (reply?.fate === 'cut') {
    return 'Your last reply ran past the length limit and was dropped, and none of its calls was run. Take a smaller step: write a large file in parts.';
  }
  // A paused reply may come last only in the request that follows it.
  return messages.at(-1)?.role === 'assistant' && reply?.fate !== 'resend' ? 'Go on.' : undefined;
}

function noteOnShell(session: Session): string | undefined {
  if (!session.shellIsNew) return undefined;
  session.shellIsNew = false;
  const lostProcesses = session.memory.commands.recent.some(({ command }) => STARTS_BACKGROUND.test(command));
  return lostProcesses ? 'The shell was restarted: background processes that you started are gone.' : undefined;
}
