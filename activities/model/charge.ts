import type { Usage } from '@anthropic-ai/sdk/resources/messages';
import type { RoleUsage } from '../../workflows/state/goal.js';
import type { Settings } from '../store/settings.js';
import { priceOf } from './catalog.js';

/** Inference that is kept in the United States, or in one region of a cloud, costs this much more. */
export const REGIONAL_SURCHARGE = 1.1;

export type CacheLife = '5m' | '1h';

export function chargeFor(
  usage: Partial<Usage>,
  model: string,
  settings: Pick<Settings, 'models'>,
  life: CacheLife,
  isRegional = false,
): RoleUsage {
  const inputTokens = usage.input_tokens ?? 0;
  const cacheWriteTokens = usage.cache_creation_input_tokens ?? 0;
  const cacheReadTokens = usage.cache_read_input_tokens ?? 0;
  const outputTokens = usage.output_tokens ?? 0;
  const hourTokens = usage.cache_creation?.ephemeral_1h_input_tokens ?? (life === '1h' ? cacheWriteTokens : 0);
  const price = priceOf(model, settings, inputTokens + cacheWriteTokens + cacheReadTokens);
  const microUsd =
    inputTokens * price.input +
    (cacheWriteTokens - hourTokens) * price.cacheWrite +
    hourTokens * price.cacheWriteHour +
    cacheReadTokens * price.cacheRead +
    outputTokens * price.output;
  const costUsd = (microUsd / 1e6) * (isRegional || usage.inference_geo === 'us' ? REGIONAL_SURCHARGE : 1);
  return { requests: 1, inputTokens, cacheWriteTokens, cacheReadTokens, outputTokens, costUsd };
}
