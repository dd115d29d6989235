import Anthropic from '@anthropic-ai/sdk';
import type { CallerSettings } from '../home/goal-folder.js';

const OFFICIAL_URL = 'https://api.anthropic.com';

/** A client that takes everything from the goal's caller, and nothing from the process that it runs in. */
export function createClient({ env, profile }: CallerSettings): Anthropic {
  const apiKey = env.ANTHROPIC_API_KEY?.trim();
  const authToken = env.ANTHROPIC_AUTH_TOKEN?.trim();
  // Gateways often give their address with the /v1 that the SDK adds.
  const baseURL = (env.ANTHROPIC_BASE_URL?.trim() || profile?.base_url || OFFICIAL_URL).replace(/(\/v1)?\/*$/, '');
  // The SDK sends a key as a bearer token, while many gateways still look for the older header.
  const legacyKey = apiKey && baseURL !== OFFICIAL_URL ? { 'x-api-key': apiKey } : {};
  const unsent = customHeaders(process.env).map(([name]) => [name, undefined]);
  return new Anthropic({
    apiKey: apiKey || null,
    authToken: (!apiKey && authToken) || null,
    ...(profile && { config: profile }),
    baseURL,
    // The SDK adds this process's custom headers, which may hold the key to another gateway.
    defaultHeaders: { ...Object.fromEntries(unsent), ...legacyKey, ...Object.fromEntries(customHeaders(env)) },
    // Retries are ours: journaled, charged, and waited out on durable timers.
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
  });
}

function customHeaders({ ANTHROPIC_CUSTOM_HEADERS: lines = '' }: CallerSettings['env']): [string, string][] {
  return [...lines.matchAll(/^([^:\n]+):(.*)$/gm)].map(([, name = '', value = '']) => [name.trim(), value.trim()]);
}
