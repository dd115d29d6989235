import { AuthenticationError } from '@anthropic-ai/sdk';
import type { MessageCreateParamsBase, Usage } from '@anthropic-ai/sdk/resources/messages';
import type { Outcome } from '../../workflows/contract.js';
import { NO_TALLY, type Tally } from '../../workflows/goal.js';
import type { Role } from '../journal/entries.js';
import { CACHE_MS } from '../journal/provider-log.js';
import type { Thread } from '../journal/thread.js';
import type { Session } from '../session/session.js';
import { afterFault } from './after-fault.js';
import { modelFor, reserve } from './budget.js';
import { type CacheLife, chargeFor } from './charge.js';
import { asSummary, readReply } from './fate.js';
import { classify } from './faults.js';
import { paramsFor } from './params.js';
import { streamReply } from './stream.js';

export interface Request extends Pick<MessageCreateParamsBase, 'output_config' | 'tool_choice'> {
  role: Role;
  thread: Thread;
  maxTokens: number;
  /** The reply is a summary of the conversation, and does not join it. */
  summary?: boolean;
}

/** Guessed for a reply of which nothing was seen. */
const LOST_OUTPUT_TOKENS = 1000;

/** Buys one reply and journals it. An outcome means that none could be had for now. */
export async function request(session: Session, wanted: Request): Promise<Outcome | undefined> {
  const { role, thread, maxTokens } = wanted;
  const { terms, journal, memory, client, signal } = session;
  const model = modelFor(role, terms);
  const provider = memory.provider[role];
  const inputTokens = thread.mostTokens(model) + (thread.replies === 0 ? provider.addedTokens : 0);
  const plan = { role, inputTokens, maxTokens, cacheLife: cacheLifeFor(session, role) };
  const reservation = reserve(plan, terms, memory.ledger.usage);
  if (!reservation) return { kind: 'out_of_budget' };

  const charge = (usage: Partial<Usage>): Tally =>
    chargeFor(withInput(usage, thread), model, terms, reservation.cacheLife);
  const estimate = charge({ output_tokens: Math.min(reservation.maxTokens, LOST_OUTPUT_TOKENS) });
  journal.append({ type: 'request', role, model, maxTokens: reservation.maxTokens, estimate });
  // The entry already outlives a crash. Only a power cut needs the flush, which therefore need not hold the request up.
  const flushed = journal.flush();
  flushed.catch(() => undefined);
  const effort = role === 'work' && terms.effort && { output_config: { effort: terms.effort } };
  const params = paramsFor({ ...wanted, ...effort }, model, reservation, provider.mends);
  const streamed = await streamReply(client, params, signal);

  if ('reply' in streamed) {
    const reply = readReply(streamed.reply, thread.callIds);
    journal.append({
      type: 'reply',
      role,
      ...(wanted.summary ? asSummary(reply) : reply),
      charge: charge(streamed.usage),
    });
    await flushed;
    return undefined;
  }
  const { error, usage } = streamed;
  const fault = classify(error, role, model);
  const unanswered = signal.aborted ? estimate : NO_TALLY;
  const why = signal.aborted ? 'cut off as the goal stopped' : fault.why;
  journal.append({ type: 'failure', role, why, charge: usage ? charge(usage) : unanswered });
  signal.throwIfAborted();
  // The SDK renews a profile's token on the try after a 401.
  const mayRenew = error instanceof AuthenticationError && client.credentials !== null;
  if (mayRenew && provider.sameFailures === 1) return undefined;
  return afterFault(session, role, params, fault);
}

function cacheLifeFor({ memory, terms }: Session, role: Role): CacheLife {
  const checksMs = memory.round.baseline.reduce((sum, check) => sum + check.result.durationMs, 0);
  const gapMs = Math.max(checksMs, terms.everyMs ?? 0);
  const isSlow = memory.provider.work.hasLongGaps || gapMs > CACHE_MS.short;
  return role === 'work' && isSlow && gapMs < CACHE_MS.long ? '1h' : '5m';
}

/** No request is free. Where the provider gave no count of the input, the likely one stands in. */
function withInput(usage: Partial<Usage>, { cachedTokens, estimatedTokens }: Thread): Partial<Usage> {
  if (usage.input_tokens || usage.cache_read_input_tokens || usage.cache_creation_input_tokens) return usage;
  if (cachedTokens === 0) return { ...usage, input_tokens: estimatedTokens };
  return {
    ...usage,
    cache_read_input_tokens: cachedTokens,
    cache_creation_input_tokens: estimatedTokens - cachedTokens,
  };
}
