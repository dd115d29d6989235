import type Anthropic from '@anthropic-ai/sdk';
import type { ModelFacts, Terms } from '../home/terms.js';
import { factsOf } from './catalog.js';

export type Limits = Required<Omit<ModelFacts, 'price'>>;

const CAUTIOUS: Limits = { contextTokens: 128_000, maxOutputTokens: 8192 };
const LOOK_UP_MS = 2000;

/** The user's config has the last word, then the Models API where the server has one, then the catalog. */
export async function lookUpLimits(client: Anthropic, model: string, terms: Terms): Promise<Limits> {
  const listed = await client.models.retrieve(model, {}, { signal: AbortSignal.timeout(LOOK_UP_MS) }).catch(() => null);
  const configured = terms.models[model];
  const known = { ...CAUTIOUS, ...factsOf(model, terms) };
  return {
    contextTokens: configured?.contextTokens || listed?.max_input_tokens || known.contextTokens,
    maxOutputTokens: configured?.maxOutputTokens || listed?.max_tokens || known.maxOutputTokens,
  };
}
