import { tokensUsed } from '../../workflows/caps.js';
import type { Usage } from '../../workflows/goal.js';
import type { Terms } from '../home/terms.js';
import type { Role } from '../journal/entries.js';
import { priceOf } from './catalog.js';
import { type CacheLife, REGIONAL_SURCHARGE } from './charge.js';

/** With less room than this, a reply would only be cut off. */
const LEAST_OUTPUT_TOKENS = 1024;
/** What the API adds around a request: its prompt for tools, and the output format. */
const FRAMING_TOKENS = 1000;
const LAST_EVALUATION = { inputTokens: 70_000, outputTokens: 4000 };
/** However dear the evaluator, most of a small budget goes to the work. */
const MOST_HELD_BACK = 0.2;

export interface Plan {
  role: Role;
  /** The most that the prompt could count. */
  inputTokens: number;
  maxTokens: number;
  cacheLife: CacheLife;
}

export type Reservation = Pick<Plan, 'maxTokens' | 'cacheLife'>;

/** Fits a request into what is left, at its worst: no cache hit, and a reply of full length. Undefined if it cannot fit. */
export function reserve(plan: Plan, terms: Terms, usage: Usage): Reservation | undefined {
  const { role, cacheLife } = plan;
  const inputTokens = plan.inputTokens + FRAMING_TOKENS;
  const price = priceOf(modelFor(role, terms), terms, inputTokens);
  const left = leftFor(role, terms, usage);
  const inputPrice = Math.max(price.input, cacheLife === '1h' ? price.cacheWriteHour : price.cacheWrite);
  const forOutput = (left.usd * 1e6) / REGIONAL_SURCHARGE - inputTokens * inputPrice;
  const affordable = forOutput < 0 ? 0 : forOutput / Math.max(price.output, Number.MIN_VALUE);
  const maxTokens = Math.floor(Math.min(plan.maxTokens, affordable, left.tokens - inputTokens));
  if (maxTokens >= Math.min(LEAST_OUTPUT_TOKENS, plan.maxTokens)) return { maxTokens, cacheLife };
  return cacheLife === '1h' ? reserve({ ...plan, cacheLife: '5m' }, terms, usage) : undefined;
}

export function canAfford(role: Role, inputTokens: number, terms: Terms, usage: Usage): boolean {
  return reserve({ role, inputTokens, maxTokens: Infinity, cacheLife: '5m' }, terms, usage) !== undefined;
}

/** The share that is unspent of whichever cap is nearer. */
export function shareLeft({ caps }: Terms, usage: Usage): number {
  return 1 - Math.max(usage.costUsd / (caps.costUsd ?? Infinity), tokensUsed(usage) / (caps.tokens ?? Infinity));
}

export function modelFor(role: Role, terms: Terms): string {
  return role === 'work' ? terms.model : terms.evaluatorModel;
}

/** The work leaves enough for one last evaluation. */
function leftFor(role: Role, terms: Terms, usage: Usage): { usd: number; tokens: number } {
  const { inputTokens, outputTokens } = LAST_EVALUATION;
  const price = priceOf(terms.evaluatorModel, terms, inputTokens);
  const left = (cap: number | null, used: number, evaluation: number): number => {
    if (cap === null) return Infinity;
    return cap - used - (role === 'work' && terms.kind === 'goal' ? Math.min(evaluation, cap * MOST_HELD_BACK) : 0);
  };
  const evaluationUsd =
    ((inputTokens * Math.max(price.input, price.cacheWrite) + outputTokens * price.output) * REGIONAL_SURCHARGE) / 1e6;
  return {
    usd: left(terms.caps.costUsd, usage.costUsd, evaluationUsd),
    tokens: left(terms.caps.tokens, tokensUsed(usage), inputTokens + outputTokens),
  };
}
