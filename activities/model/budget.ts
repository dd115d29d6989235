import { tokensUsed } from '../../workflows/state/caps.js';
import { auditModelOf, type Usage } from '../../workflows/state/goal.js';
import type { Settings } from '../store/settings.js';
import type { Role } from '../journal/entries.js';
import { priceOf } from './catalog.js';
import { type CacheLife, REGIONAL_SURCHARGE } from './charge.js';

/** With less room than this, a reply would only be cut off. */
const MIN_OUTPUT_TOKENS = 1024;
/** What the API adds around a request: its prompt for tools, and the output format. */
const FRAMING_TOKENS = 1000;
/** What the work leaves unspent: enough for a typical one of each, but at most this share of the cap. */
const HELD_BACK = {
  evaluator: { inputTokens: 70_000, outputTokens: 4000, maxShare: 0.2 },
  audit: { inputTokens: 300_000, outputTokens: 30_000, maxShare: 0.15 },
};

interface PlannedRequest {
  role: Role;
  /** The most that the prompt could count. */
  inputTokens: number;
  maxTokens: number;
  cacheLife: CacheLife;
}

export type Reservation = Pick<PlannedRequest, 'maxTokens' | 'cacheLife'>;

/**
 * Fits a request into the remaining budget, assuming no cache hit and a reply of full length. Undefined if it cannot
 * fit.
 */
export function reserveBudget(planned: PlannedRequest, settings: Settings, usage: Usage): Reservation | undefined {
  const { role, cacheLife } = planned;
  const inputTokens = planned.inputTokens + FRAMING_TOKENS;
  const price = priceOf(modelFor(role, settings), settings, inputTokens);
  const left = leftFor(role, settings, usage);
  const inputPrice = Math.max(price.input, cacheLife === '1h' ? price.cacheWriteHour : price.cacheWrite);
  const forOutput = (left.usd * 1e6) / REGIONAL_SURCHARGE - inputTokens * inputPrice;
  const affordable = forOutput < 0 ? 0 : forOutput / Math.max(price.output, Number.MIN_VALUE);
  const maxTokens = Math.floor(Math.min(planned.maxTokens, affordable, left.tokens - inputTokens));
  if (maxTokens >= Math.min(MIN_OUTPUT_TOKENS, planned.maxTokens)) return { maxTokens, cacheLife };
  return cacheLife === '1h' ? reserveBudget({ ...planned, cacheLife: '5m' }, settings, usage) : undefined;
}

export function canAfford(role: Role, inputTokens: number, settings: Settings, usage: Usage): boolean {
  return reserveBudget({ role, inputTokens, maxTokens: Infinity, cacheLife: '5m' }, settings, usage) !== undefined;
}

/** The unspent share of the cost cap or the token cap, whichever is smaller. */
export function shareLeft({ caps }: Settings, usage: Usage): number {
  return 1 - Math.max(usage.costUsd / (caps.costUsd ?? Infinity), tokensUsed(usage) / (caps.tokens ?? Infinity));
}

export function modelFor(role: Role, settings: Settings): string {
  return { work: settings.model, evaluator: settings.evaluatorModel, audit: auditModelOf(settings) ?? settings.model }[
    role
  ];
}

function leftFor(role: Role, settings: Settings, usage: Usage): { usd: number; tokens: number } {
  const [costCap, tokenCap] = [settings.caps.costUsd ?? Infinity, settings.caps.tokens ?? Infinity];
  const left = { usd: costCap - usage.costUsd, tokens: tokenCap - tokensUsed(usage) };
  if (role !== 'work' || settings.kind === 'loop') return left;
  for (const judge of auditModelOf(settings) ? (['evaluator', 'audit'] as const) : (['evaluator'] as const)) {
    const { inputTokens, outputTokens, maxShare } = HELD_BACK[judge];
    const price = priceOf(modelFor(judge, settings), settings, HELD_BACK.evaluator.inputTokens);
    const usd =
      ((inputTokens * Math.max(price.input, price.cacheWrite) + outputTokens * price.output) * REGIONAL_SURCHARGE) /
      1e6;
    left.usd -= Math.min(usd, costCap * maxShare);
    left.tokens -= Math.min(inputTokens + outputTokens, tokenCap * maxShare);
  }
  return left;
}
