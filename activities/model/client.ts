import Anthropic from '@anthropic-ai/sdk';
import type { CallerSettings } from '../home/goal-folder.js';

const OFFICIAL_URL = 'https://api.anthropic.com';

/** A client that takes everything from the goal's caller, and nothing from the process that it runs in. */
export function createClient({ env, profile }: CallerSettings): Anthropic {
  const apiKey = env.ANTHROPIC_API_KEY?.trim();
  const authToken = env.ANTHROPIC_AUTH_TOKEN?.trim();
  const baseURL = env.ANTHROPIC_BASE_URL?.trim() || profile?.base_url || OFFICIAL_URL;
  // The SDK sends a key as a bearer token, while many gateways still look for the older header.
  const legacyKey = apiKey && baseURL !== OFFICIAL_URL ? { 'x-api-key': apiKey } : {};
  return new Anthropic({
    apiKey: apiKey || null,
    authToken: (!apiKey && authToken) || null,
    ...(profile && { config: profile }),
    baseURL,
    defaultHeaders: { ...legacyKey, ...customHeaders(env.ANTHROPIC_CUSTOM_HEADERS ?? '') },
    // Retries are ours: journaled, charged, and waited out on durable timers.
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
  });
}

function customHeaders(lines: string): Record<string, string> {
  const pairs = [...lines.matchAll(/^([^:\n]+):(.*)$/gm)];
  return Object.fromEntries(pairs.map(([, name = '', value = '']) => [name.trim(), value.trim()]));
}
