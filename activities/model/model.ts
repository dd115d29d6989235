import { AuthenticationError } from '@anthropic-ai/sdk';
import type { Usage } from '@anthropic-ai/sdk/resources/messages';
import type { Outcome } from '../../workflows/state/after-report.js';
import { NO_ROLE_USAGE, type RoleUsage } from '../../workflows/state/goal.js';
import type { Conversation } from '../journal/conversation.js';
import type { Role } from '../journal/entries.js';
import type { ImageStore } from '../journal/image-store.js';
import type { Journal } from '../journal/journal.js';
import { CACHE_MS } from '../journal/provider-log.js';
import type { Settings } from '../store/settings.js';
import { afterFault } from './after-fault.js';
import { modelFor, reserveBudget } from './budget.js';
import { type CacheLife, chargeFor } from './charge.js';
import { droppedInput } from './dropped-input.js';
import { classify, wasAnswered } from './faults.js';
import { messagesOf, paramsFor, type Request } from './params.js';
import type { Limits, Provider } from './provider.js';
import { asSummary, readReply } from './reply.js';
import { afterSpendLimit } from './spend-limit.js';

/** Guessed for a reply of which nothing was seen. */
const LOST_OUTPUT_TOKENS = 1000;

/** Makes a goal's requests, within its budget, and journals each with its cost. */
export class Model {
  constructor(
    private readonly provider: Provider,
    private readonly journal: Journal,
    private readonly images: ImageStore,
    private readonly settings: Settings,
    private readonly signal: AbortSignal,
  ) {}

  limits(role: Role): Promise<Limits> {
    return this.provider.limits(modelFor(role, this.settings), this.settings);
  }

  /** Gets one reply into the journal. An outcome means that none could be had for now. */
  async request(wanted: Request): Promise<Outcome | undefined> {
    const { role, conversation, maxTokens } = wanted;
    const { settings, journal, signal } = this;
    const model = modelFor(role, settings);
    const provider = journal.state.provider[role];
    const overage = !settings.paysOverage && this.provider.overage();
    if (overage) return afterSpendLimit(journal.state.goal, overage, Date.now());
    const inputTokens = conversation.mostTokens(model) + (conversation.replies === 0 ? provider.addedTokens : 0);
    const planned = { role, inputTokens, maxTokens, cacheLife: this.cacheLifeFor(role) };
    const reservation = reserveBudget(planned, settings, journal.state.usage);
    if (!reservation) return { kind: 'out_of_budget' };

    const isRegional = this.provider.isRegional(model, settings);
    const charge = (usage: Partial<Usage>): RoleUsage =>
      chargeFor(withInput(usage, conversation), model, settings, reservation.cacheLife, isRegional);
    const estimate = charge({ output_tokens: Math.min(reservation.maxTokens, LOST_OUTPUT_TOKENS) });
    // Claude Code chooses its own cache.
    const cacheLife = settings.agent === 'claude' ? undefined : reservation.cacheLife;
    journal.append({ type: 'request', role, model, maxTokens: reservation.maxTokens, estimate, cacheLife });
    // The entry already outlives a crash. Only a power cut needs the flush, so the request does not wait for it.
    const flushed = journal.flush();
    flushed.catch(() => undefined);
    const effort = role === 'work' && settings.effort && { output_config: { effort: settings.effort } };
    const messages = await messagesOf(conversation, this.images);
    const params = paramsFor({ ...wanted, ...effort }, model, reservation, provider.fallbacks, messages);
    const streamed = await this.provider.reply(params, { role, conversation, messages }, signal);

    if ('reply' in streamed) {
      const dropped = droppedInput(streamed.usage, conversation, provider.lastCount, model);
      if (dropped) {
        journal.append({ type: 'failure', role, why: dropped, answered: true, charge: charge(streamed.usage) });
        return { kind: 'blocked', reason: dropped };
      }
      const reply = readReply(streamed.reply, conversation.callIds);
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
    const fault = classify(error, role, model, conversation.images.size > 0);
    const unanswered = signal.aborted ? estimate : NO_ROLE_USAGE;
    const why = signal.aborted ? 'cut off as the goal stopped' : fault.why;
    const answered = wasAnswered(streamed) || undefined;
    journal.append({ type: 'failure', role, why, answered, charge: usage ? charge(usage) : unanswered });
    signal.throwIfAborted();
    const mayRenew = error instanceof AuthenticationError && this.provider.renewsLogin;
    if (mayRenew && provider.sameFailures === 1) return undefined;
    return afterFault(journal, role, params, fault);
  }

  /** The long-lived cache costs more to write, and pays only where requests are minutes apart. */
  private cacheLifeFor(role: Role): CacheLife {
    const { evaluation, provider } = this.journal.state;
    const checksMs = evaluation.baseline.reduce((sum, check) => sum + check.result.durationMs, 0);
    const gapMs = Math.max(checksMs, this.settings.everyMs ?? 0);
    const isSlow = provider.work.hasLongGaps || gapMs > CACHE_MS.short;
    return role === 'work' && isSlow && gapMs < CACHE_MS.long ? '1h' : '5m';
  }
}

/** If the provider did not count the input, our estimate is charged, so that no request is free. */
function withInput(usage: Partial<Usage>, { cachedTokens, estimatedTokens }: Conversation): Partial<Usage> {
  if (usage.input_tokens || usage.cache_read_input_tokens || usage.cache_creation_input_tokens) return usage;
  if (cachedTokens === 0) return { ...usage, input_tokens: estimatedTokens };
  return {
    ...usage,
    cache_read_input_tokens: cachedTokens,
    cache_creation_input_tokens: estimatedTokens - cachedTokens,
  };
}
