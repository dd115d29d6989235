import Anthropic from '@anthropic-ai/sdk';
import type { Caller } from '../store/goal-folder.js';
import type { ModelFacts, Settings } from '../store/settings.js';
import { fetchFor } from '../util/network/fetch.js';
import { factsOf } from './catalog.js';

export type Limits = Required<Omit<ModelFacts, 'price'>>;

const OFFICIAL_URL = 'https://api.anthropic.com';
const CAUTIOUS: Limits = { contextTokens: 128_000, maxOutputTokens: 8192 };
const MODELS_API_MS = 2000;

/** The server that a goal's requests go to. */
export class Provider {
  readonly client: Anthropic;
  private readonly listed = new Map<string, Promise<Anthropic.ModelInfo | null>>();

  constructor(caller: Caller) {
    this.client = createClient(caller);
  }

  /** The limits come from the user's config, else from the server's Models API, else from the catalog. */
  async limits(model: string, settings: Pick<Settings, 'models'>): Promise<Limits> {
    if (!this.listed.has(model)) {
      const signal = AbortSignal.timeout(MODELS_API_MS);
      this.listed.set(
        model,
        this.client.models.retrieve(model, {}, { signal }).catch(() => null),
      );
    }
    const [configured, listed] = [settings.models[model], await this.listed.get(model)];
    const known = { ...CAUTIOUS, ...factsOf(model, settings) };
    return {
      contextTokens: configured?.contextTokens || listed?.max_input_tokens || known.contextTokens,
      maxOutputTokens: configured?.maxOutputTokens || listed?.max_tokens || known.maxOutputTokens,
    };
  }
}

/** A client that takes everything from the goal's caller, and nothing from the process that it runs in. */
export function createClient({ env, profile }: Caller): Anthropic {
  const apiKey = env.ANTHROPIC_API_KEY?.trim();
  const authToken = env.ANTHROPIC_AUTH_TOKEN?.trim();
  // Gateways often give their address with the /v1 that the SDK adds.
  const baseURL = (env.ANTHROPIC_BASE_URL?.trim() || profile?.base_url || OFFICIAL_URL).replace(/(\/v1)?\/*$/, '');
  // The SDK sends a key as a bearer token, while many gateways still look for the older header.
  const legacyKey = apiKey && baseURL !== OFFICIAL_URL ? { 'x-api-key': apiKey } : {};
  const workspaceId = env.ANTHROPIC_WORKSPACE_ID?.trim();
  const workspace = workspaceId && !profile ? { 'anthropic-workspace-id': workspaceId } : {};
  const unsent = customHeaders(process.env).map(([name]) => [name, undefined]);
  return new Anthropic({
    apiKey: apiKey || null,
    authToken: (!apiKey && authToken) || null,
    ...(profile && { config: profile }),
    baseURL,
    fetch: fetchFor(env),
    // The SDK adds this process's custom headers, which may hold the key to another gateway.
    defaultHeaders: {
      ...Object.fromEntries(unsent),
      ...legacyKey,
      ...workspace,
      ...Object.fromEntries(customHeaders(env)),
    },
    // Retries are ours: journaled, charged, and waited out on durable timers.
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
  });
}

function customHeaders({ ANTHROPIC_CUSTOM_HEADERS: lines = '' }: Caller['env']): [string, string][] {
  return [...lines.matchAll(/^([^:\n]+):(.*)$/gm)].map(([, name = '', value = '']) => [name.trim(), value.trim()]);
}
