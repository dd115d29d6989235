import { APIConnectionError, APIError, APIUserAbortError, CredentialsError } from '@anthropic-ai/sdk';
import { oneLine } from '../../workflows/words.js';
import type { EntryOf, Role } from '../journal/entries.js';
import { errorMessage } from '../system/files.js';

export type Fault =
  /** It will pass. `answered` means that the provider was reached, and gave no time to come back. */
  | { kind: 'passing'; why: string; retryAfterMs?: number; answered: boolean }
  /** Another request may do. */
  | { kind: 'mendable'; why: string; mend: EntryOf<'mend'>['mend'] }
  | { kind: 'lasting'; why: string };

const OUT_OF_MONEY = /credit balance is too low|reached your specified (workspace )?API usage limits/i;
const TOO_LONG = /prompt is too long|context (length|window|size)|too many tokens/i;
const BAD_THINKING = /bound to a different conversation|signature.*thinking|thinking.*(signature|cannot be modified)/i;
const NO_STRUCTURED_OUTPUT = /output_config|output_format|response_format|json_schema|structured output/i;

const PASSING_STATUSES = [408, 409, 429];
/** An error in mid-stream has no status, only one of these types. */
const STATUS_OF_TYPE: Partial<Record<string, number>> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  rate_limit_error: 429,
  overloaded_error: 529,
};

export function classify(error: unknown, role: Role, model: string): Fault {
  if (error instanceof CredentialsError) return badKey(error.message);
  if (error instanceof APIUserAbortError) return unreached('the reply stalled');
  if (error instanceof APIConnectionError) return unreached(`the connection failed (${rootMessage(error)})`);
  if (!(error instanceof APIError)) return unreached(`the reply was broken (${rootMessage(error)})`);

  const status: number = error.status ?? STATUS_OF_TYPE[error.type ?? ''] ?? 500;
  const said = oneLine(error.apiMessage ?? error.message, 400);
  if (status === 402 || OUT_OF_MONEY.test(said) || error.errorCode?.endsWith('spend_limit_reached')) {
    return lasting(
      `The account cannot pay for more: ${said}`,
      'Add credit or raise its limit, then run `goal resume`.',
    );
  }
  if (status >= 500 || PASSING_STATUSES.includes(status)) {
    const retryAfterMs = retryAfter(error.headers);
    const what = { 429: 'rate limit', 529: 'overloaded' }[status] ?? 'provider error';
    return { kind: 'passing', why: `${what} (${status}): ${said}`, retryAfterMs, answered: !retryAfterMs };
  }
  if (status === 401) return badKey(said);
  if (status === 413 || TOO_LONG.test(said)) return { kind: 'mendable', mend: 'shorten', why: said };
  if (BAD_THINKING.test(said)) return { kind: 'mendable', mend: 'drop_thinking', why: said };
  if (role === 'evaluator' && NO_STRUCTURED_OUTPUT.test(said))
    return { kind: 'mendable', mend: 'plain_json', why: said };
  return rejected(`${status}: ${said}`, role, model);
}

export function rejected(said: string, role: Role, model: string): Fault & { kind: 'lasting' } {
  const flag = role === 'work' ? '--model' : '--evaluator-model';
  return lasting(
    `The provider rejected a request to ${model} (${said})`,
    `Put that right and run \`goal resume\`, or choose another model with \`goal resume ${flag} NAME\`.`,
  );
}

function badKey(said: string): Fault {
  return lasting(`The API key was rejected: ${said}`, 'Set a working ANTHROPIC_API_KEY, then run `goal resume`.');
}

function lasting(cause: string, mend: string): Fault & { kind: 'lasting' } {
  return { kind: 'lasting', why: `${cause.replace(/\.$/, '')}. ${mend}` };
}

function unreached(why: string): Fault {
  return { kind: 'passing', why, answered: false };
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const value = headers?.get('retry-after') ?? '';
  const ms = Number(headers?.get('retry-after-ms')) || Number(value) * 1000 || Date.parse(value) - Date.now();
  return ms > 0 && Number.isFinite(ms) ? ms : undefined;
}

function rootMessage(error: unknown): string {
  const cause = (error as Error | undefined)?.cause;
  return cause ? rootMessage(cause) : oneLine(errorMessage(error), 200);
}
