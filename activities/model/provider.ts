import { join } from 'node:path';
import Anthropic from '@anthropic-ai/sdk';
import type { MessageCreateParamsBase } from '@anthropic-ai/sdk/resources/messages';
import type { Caller } from '../store/goal-folder.js';
import type { ModelFacts, Settings } from '../store/settings.js';
import { chosenClouds } from '../util/cloud-variables.js';
import { fetchFor } from '../util/network/fetch.js';
import { factsOf } from './catalog.js';
import { type Asked, ClaudeCode } from './claude-code/claude-code.js';
import type { PlanLimit } from './claude-code/events.js';
import { CloudClient } from './clouds/client.js';
import type { SharedOptions } from './clouds/cloud.js';
import { type Streamed, streamFrom } from './stream.js';

export type Limits = Required<Omit<ModelFacts, 'price'>>;

const OFFICIAL_URL = 'https://api.anthropic.com';
const CAUTIOUS: Limits = { contextTokens: 128_000, maxOutputTokens: 8192 };
const MODELS_API_MS = 10_000;

/** Where a goal's requests go: to the API or a gateway, to a cloud, or through the user's Claude Code. */
export class Provider {
  private readonly client: Anthropic | CloudClient | ClaudeCode;
  private readonly listed = new Map<string, Promise<Anthropic.ModelInfo | null>>();

  constructor(caller: Caller, workspace: string, home: string) {
    const { claude: program, env } = caller;
    this.client = program
      ? new ClaudeCode({ program, env, folder: join(home, 'claude-code') })
      : (createCloudClient(caller, workspace) ?? createClient(caller));
  }

  /** The SDK renews a profile's token on the try after a 401. */
  get renewsLogin(): boolean {
    return this.client instanceof Anthropic && this.client.credentials !== null;
  }

  /** Why a request now would be paid for on top of the user's plan, if it would. */
  overage(): PlanLimit | undefined {
    return this.client instanceof ClaudeCode ? this.client.overage() : undefined;
  }

  reply(params: MessageCreateParamsBase, asked: Asked, signal: AbortSignal): Promise<Streamed> {
    const { client } = this;
    return client instanceof ClaudeCode ? client.reply(params, asked, signal) : streamFrom(client, params, signal);
  }

  /** Ends any process that it holds. */
  async rest(): Promise<void> {
    if (this.client instanceof ClaudeCode) await this.client.rest();
  }

  /** Whether a cloud charges more than the list price, for keeping to a region. A price in the config is final. */
  isRegional(model: string, { models }: Pick<Settings, 'models'>): boolean {
    if (!(this.client instanceof CloudClient) || models[model]?.price) return false;
    return this.client.cloud.isRegional(this.client.cloud.idOf(model));
  }

  /** The limits come from the user's config, else from the server's Models API, which no cloud has, else from the catalog. */
  async limits(model: string, settings: Pick<Settings, 'models'>): Promise<Limits> {
    if (!this.listed.has(model) && this.client instanceof Anthropic) {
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
  return new Anthropic({
    apiKey: apiKey || null,
    authToken: (!apiKey && authToken) || null,
    ...(profile && { config: profile }),
    baseURL,
    ...sharedOptions(env, { ...legacyKey, ...workspace }),
  });
}

/** Undefined unless the caller's variables choose Bedrock, Vertex or Foundry. */
export function createCloudClient({ env }: Caller, workspace: string): CloudClient | undefined {
  const [cloud] = chosenClouds(env);
  return cloud && new CloudClient(cloud, env, workspace, sharedOptions(env));
}

/** Every client is built with these, whatever its route. */
function sharedOptions(env: Caller['env'], headers: SharedOptions['defaultHeaders'] = {}): SharedOptions {
  const unsent = customHeaders(process.env).map(([name]) => [name, undefined]);
  return {
    fetch: fetchFor(env),
    // The SDK adds this process's custom headers, which may hold the key to another gateway.
    defaultHeaders: { ...Object.fromEntries(unsent), ...headers, ...Object.fromEntries(customHeaders(env)) },
    // Retries are ours: journaled, charged, and waited out on durable timers.
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
  };
}

function customHeaders({ ANTHROPIC_CUSTOM_HEADERS: lines = '' }: Caller['env']): [string, string][] {
  return [...lines.matchAll(/^([^:\n]+):(.*)$/gm)].map(([, name = '', value = '']) => [name.trim(), value.trim()]);
}
