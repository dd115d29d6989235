import type { Outcome } from '../../workflows/contract.js';
import { NO_TALLY, type Tally } from '../../workflows/goal.js';
import type { EntryOf, Role } from '../journal/entries.js';
import { SHORT_CACHE_MS } from '../journal/provider-log.js';
import type { Thread } from '../journal/thread.js';
import type { Session } from '../session/session.js';
import { modelFor, type Reservation, reserve } from './budget.js';
import { type CacheLife, chargeFor } from './charge.js';
import { readReply } from './fate.js';
import { classify, type Fault, rejected } from './faults.js';
import { type Extras, paramsFor } from './params.js';
import { streamReply } from './stream.js';

export interface Request extends Extras {
  role: Role;
  thread: Thread;
  maxTokens: number;
  /** The reply is a summary of the conversation, and does not join it. */
  summary?: boolean;
}

const BACKOFF_MS = { first: 500, most: 60_000 };
/** About two hours of server errors. A lost network, or a time given by the provider, is waited out for good. */
const MOST_EVALUATOR_FAILURES = 120;
/** Guessed for a reply of which nothing was seen. */
const LOST_OUTPUT_TOKENS = 1000;

/** Buys one reply and journals it. An outcome means that none could be had for now. */
export async function request(session: Session, wanted: Request): Promise<Outcome | undefined> {
  const { role, thread, maxTokens, summary, ...extras } = wanted;
  const { terms, journal, memory } = session;
  const model = modelFor(role, terms);
  const plan = { role, thread, maxTokens, cacheLife: cacheLifeFor(session, role) };
  const reservation = reserve(plan, terms, memory.ledger.usage);
  if (!reservation) return { kind: 'out_of_budget' };

  const estimate = estimateFor(session, wanted, reservation);
  journal.append({ type: 'request', role, model, maxTokens: reservation.maxTokens, estimate });
  await journal.flush();
  // The evaluator's prompt is new each round, and is read twice only if it calls a tool.
  const params = paramsFor(thread, model, reservation, {
    ...extras,
    cacheMessages: role === 'work' || thread.replies > 0,
  });
  const streamed = await streamReply(session.client, params, session.signal);

  if ('message' in streamed) {
    const reply = readReply(streamed.message);
    const charge = chargeFor(streamed.message.usage, model, terms, reservation.cacheLife);
    journal.append({ type: 'reply', role, ...reply, ...(summary && { fate: 'summary' }), charge });
    return undefined;
  }
  const { error, connected, billed } = streamed;
  const { aborted } = session.signal;
  const fault = classify(error, role, model);
  const unseen = connected || aborted ? estimate : NO_TALLY;
  const charge = billed ? chargeFor(billed, model, terms, reservation.cacheLife) : unseen;
  journal.append({ type: 'failure', role, why: aborted ? 'cut off as the goal stopped' : fault.why, charge });
  session.signal.throwIfAborted();
  return afterFault(session, wanted, fault);
}

function afterFault({ journal, memory, terms }: Session, wanted: Request, fault: Fault): Outcome | undefined {
  const { role } = wanted;
  const { failures } = memory.provider[role];
  switch (fault.kind) {
    case 'lasting':
      return { kind: 'blocked', reason: fault.why };
    case 'mendable':
      if (!couldHelp(fault.mend, wanted))
        return { kind: 'blocked', reason: rejected(fault.why, role, modelFor(role, terms)).why };
      journal.append({ type: 'mend', role, mend: fault.mend, why: fault.why });
      return undefined;
    case 'passing': {
      if (role === 'evaluator' && fault.answered && failures >= MOST_EVALUATOR_FAILURES) {
        return { kind: 'blocked', reason: `The evaluator keeps failing: ${fault.why}. \`goal resume\` tries again.` };
      }
      const backoff = Math.min(BACKOFF_MS.first * 2 ** (failures - 1), BACKOFF_MS.most) * (1 + Math.random() / 4);
      const wakeAt = Math.ceil(Date.now() + Math.max(fault.retryAfterMs ?? 0, backoff));
      return { kind: 'sleep', sleep: { cause: 'provider', reason: fault.why, wakeAt } };
    }
  }
}

function couldHelp(mend: EntryOf<'mend'>['mend'], { role, thread, output_config }: Request): boolean {
  if (mend === 'drop_thinking') return thread.hasThinking;
  if (mend === 'plain_json') return output_config?.format !== undefined;
  return role === 'evaluator' || thread.replies > 0;
}

function cacheLifeFor({ memory, terms }: Session, role: Role): CacheLife {
  const checksMs = memory.round.baseline.reduce((sum, check) => sum + check.result.durationMs, 0);
  const isSlow = memory.provider.work.hasLongGaps || Math.max(checksMs, terms.everyMs ?? 0) > SHORT_CACHE_MS;
  // Beyond an hour the dearer cache would be gone as well.
  return role === 'work' && isSlow && (terms.everyMs ?? 0) < 3_600_000 ? '1h' : '5m';
}

/** The likely cost: what was counted comes from the cache, and the rest goes into it. */
function estimateFor({ terms }: Session, { role, thread }: Request, { maxTokens, cacheLife }: Reservation): Tally {
  const usage = {
    cache_read_input_tokens: thread.countedTokens,
    cache_creation_input_tokens: thread.estimatedTokens - thread.countedTokens,
    output_tokens: Math.min(maxTokens, LOST_OUTPUT_TOKENS),
  };
  return chargeFor(usage, modelFor(role, terms), terms, cacheLife);
}
