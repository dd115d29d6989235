import {
  APIConnectionError,
  APIConnectionTimeoutError,
  APIError,
  APIUserAbortError,
  CredentialsError,
} from '@anthropic-ai/sdk';
import { WorkloadIdentityError } from '@anthropic-ai/sdk/lib/credentials/types';
import { oneLine } from '../../workflows/words.js';
import type { Fallback, Role } from '../journal/entries.js';
import { errorMessage } from '../util/files.js';
import { CloudError } from './clouds/cloud.js';
import { causesOf, TRIES, Unreachable } from '../util/network/unreachable.js';
import { accessReturnsAt } from './spend-limit.js';

export type Fault =
  /** A temporary fault. With `mostTries`, it counts as permanent after that many in a row. */
  | { kind: 'passing'; why: string; retryAfterMs?: number; mostTries?: number }
  /** No connection was made. It is waited out if one has ever worked, and otherwise blocks after `tries`. */
  | { kind: 'unreachable'; why: string; fix: string; tries: number }
  /** A changed request may succeed. */
  | { kind: 'fallback'; why: string; fallback: Fallback }
  /** A spend limit whose end is known. With `isPlan`, it is the usage limit of a subscription. */
  | { kind: 'spend_limit'; why: string; until: number; isPlan?: true }
  | { kind: 'lasting'; why: string };

/** Thrown where the fault is known without an answer of the API's. */
export class KnownFault extends Error {
  constructor(readonly fault: Fault) {
    super(fault.why);
  }
}

const OUT_OF_MONEY = /credit balance is too low|reached your (specified )?(workspace )?API usage limits/i;
/** The first that matches what the provider said is tried. */
const FALLBACKS: [Fallback, RegExp][] = [
  ['shorten', /(prompt|input) is too long|context (length|window|size|limit)|too many tokens/i],
  ['drop_thinking', /bound to a different conversation|signature.*thinking|thinking.*(signature|cannot be modified)/i],
  ['drop_cache', /cache_control|prompt caching/i],
  ['drop_tool_choice', /tool_choice/i],
  ['drop_effort', /effort|output_config/i],
  ['plain_json', /output_config|output_format|response_format|json_schema|structured.output/i],
];

/** The best model that an organisation with zero data retention may use. */
const NO_RETENTION_MODEL = 'claude-opus-5-5';

const NAMES_IMAGES = /\b(images?|image_url|vision|multi-?modal)\b/i;
/** A server that cannot take images does not always say that they are the cause. */
const MAY_BE_FOR_IMAGES = [400, 415, 422];

/** With the longest backoff of a minute: about five minutes, and two hours. */
const MAX_TRIES = { unreadable: 10, evaluatorError: 120 };
const LONGEST_RETRY_AFTER_MS = 7 * 86_400_000;
const PASSING: Partial<Record<number, string>> = {
  408: 'timeout',
  409: 'conflict',
  429: 'rate limit',
  503: 'unavailable',
  529: 'overloaded',
};
/** An error in mid-stream has no status, only one of these types. */
const STATUS_OF_TYPE: Partial<Record<string, number>> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  rate_limit_error: 429,
  overloaded_error: 529,
  // Bedrock has names of its own.
  validationException: 400,
  modelTimeoutException: 408,
  throttlingException: 429,
  serviceUnavailableException: 503,
};

export function classify(error: unknown, role: Role, model: string, hasImages = false): Fault {
  if (error instanceof KnownFault) return error.fault;
  if (error instanceof CloudError) return cloudFault(error, role);
  const unreachable = causesOf(error).find((cause) => cause instanceof Unreachable);
  if (unreachable)
    return { kind: 'unreachable', why: unreachable.message, fix: unreachable.fix, tries: unreachable.tries };
  if (error instanceof APIConnectionTimeoutError)
    return noConnection(`the connection failed (${root(error)})`, TRIES.silent);
  if (error instanceof CredentialsError || error instanceof WorkloadIdentityError) return signInFault(error);
  if (error instanceof APIUserAbortError) return { kind: 'passing', why: 'the reply stalled' };
  if (error instanceof APIConnectionError) return { kind: 'passing', why: `the connection failed (${root(error)})` };
  if (error instanceof APIError) return answerFault(error, role, model, hasImages);
  const why = `the reply could not be read (${root(error)}); is ANTHROPIC_BASE_URL right?`;
  return { kind: 'passing', why, mostTries: MAX_TRIES.unreadable };
}

/** Whether a failed request got as far as an answer, of any kind. */
export function wasAnswered({ error, usage }: { error: unknown; usage: object | undefined }): boolean {
  return usage !== undefined || (error instanceof APIError && error.status !== undefined);
}

export function rejected(said: string, role: Role, model: string): Fault & { kind: 'lasting' } {
  const flag = modelFlag(role);
  const cause = `The provider rejected a request to ${model} (${said})`;
  if (/data.retention|\bZDR\b/i.test(said) && !model.includes(NO_RETENTION_MODEL)) {
    return lasting(
      cause,
      `${NO_RETENTION_MODEL} needs no data retention: run \`goal resume ${flag} ${NO_RETENTION_MODEL}\`.`,
    );
  }
  return lasting(
    cause,
    `${adviceOn(said, model)} and run \`goal resume\`, or choose another model with \`goal resume ${flag} NAME\`.`,
  );
}

function answerFault(error: APIError, role: Role, model: string, hasImages: boolean): Fault {
  const status = error.status ?? STATUS_OF_TYPE[error.type ?? ''] ?? 500;
  const said = oneLine(error.apiMessage ?? error.message, 400);
  if (status === 402 || OUT_OF_MONEY.test(said) || error.errorCode?.endsWith('spend_limit_reached')) {
    const why = `The account cannot pay for more: ${said.replace(/\.$/, '')}.`;
    const until = accessReturnsAt(error.apiMessage ?? error.message, error.errorCode, Date.now());
    if (until !== undefined) return { kind: 'spend_limit', why, until };
    return lasting(why, 'Add credit or raise its limit, then run `goal resume`.');
  }
  if (status === 401) {
    return lasting(`The API key was rejected: ${said}`, 'Set a working ANTHROPIC_API_KEY, then run `goal resume`.');
  }
  const withoutImages = { kind: 'fallback', fallback: 'drop_images', why: said } as const;
  // Some local servers answer an image with a 500.
  if (hasImages && !PASSING[status] && (status === 413 || NAMES_IMAGES.test(said))) return withoutImages;
  if (status >= 500 || PASSING[status] || error.headers?.get('x-should-retry') === 'true') {
    const why = `${PASSING[status] ?? 'provider error'} (${status}): ${said}`;
    const mostTries = role !== 'work' && !PASSING[status] ? MAX_TRIES.evaluatorError : undefined;
    return { kind: 'passing', why, retryAfterMs: retryAfter(error.headers), mostTries };
  }
  // Both go in `output_config`, but only work requests have an effort and only the evaluator's have an output format.
  const otherRoles: Fallback = role === 'work' ? 'plain_json' : 'drop_effort';
  const fallback =
    status === 413 ? 'shorten' : FALLBACKS.find(([name, words]) => name !== otherRoles && words.test(said))?.[0];
  if (fallback) return { kind: 'fallback', fallback, why: said };
  return hasImages && MAY_BE_FOR_IMAGES.includes(status) ? withoutImages : rejected(`${status}: ${said}`, role, model);
}

function cloudFault({ refusal, message, fix }: CloudError, role: Role): Fault {
  const other = refusal === 'login' ? '' : `, or choose another model with \`goal resume ${modelFlag(role)} NAME\``;
  return lasting(message, `${fix}, then run \`goal resume\`${other}.`);
}

function modelFlag(role: Role): string {
  return role === 'work' ? '--model' : `--${role}-model`;
}

/** The SDK could not get a token for the user's profile. */
function signInFault(error: Error & { statusCode?: number | null }): Fault {
  const [status, said] = [error.statusCode ?? 0, oneLine(error.message, 400)];
  if (/failed to reach/i.test(said)) return noConnection(said, TRIES.down);
  if (status >= 500 || PASSING[status]) return { kind: 'passing', why: said };
  return lasting(
    `The Anthropic profile could not be used: ${said}`,
    'Sign in again or set ANTHROPIC_API_KEY, then run `goal resume`.',
  );
}

export function noConnection(why: string, tries: number): Fault {
  return { kind: 'unreachable', why, fix: "Check the network, the server's address and HTTPS_PROXY", tries };
}

function adviceOn(said: string, model: string): string {
  if (/workspace.id/i.test(said)) return "Set ANTHROPIC_WORKSPACE_ID to the id of one of the key's workspaces";
  if (/max_tokens/.test(said)) return `Set max_output_tokens under [models."${model}"] in the config file`;
  return said.startsWith('404') ? "Check the model's name and ANTHROPIC_BASE_URL" : 'Fix that';
}

function lasting(cause: string, fix: string): Fault & { kind: 'lasting' } {
  return { kind: 'lasting', why: `${cause.replace(/\.$/, '')}. ${fix}` };
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const value = headers?.get('retry-after') ?? '';
  const ms = Number(headers?.get('retry-after-ms')) || Number(value) * 1000 || Date.parse(value) - Date.now();
  return ms > 0 ? Math.min(ms, LONGEST_RETRY_AFTER_MS) : undefined;
}

function root(error: unknown): string {
  return oneLine(errorMessage(causesOf(error).at(-1)), 200);
}
