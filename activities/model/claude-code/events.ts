// The part of Claude Code's `stream-json` output that we read, and what its faults mean.
import { APIError } from '@anthropic-ai/sdk';
import type { ContentBlockParam, RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages';
import { oneLine } from '../../../workflows/words.js';
import { textOf } from '../../journal/conversation.js';
import { TRIES } from '../../util/network/unreachable.js';
import { type Fault, KnownFault, noConnection } from '../faults.js';
import type { McpRequest } from './tool-server.js';

/** How much of the user's plan is left. `resetsAt` is in epoch seconds. */
export interface PlanUsage {
  status: 'allowed' | 'allowed_warning' | 'rejected';
  resetsAt?: number;
  utilization?: number;
  overageStatus?: PlanUsage['status'];
  isUsingOverage?: boolean;
}

export type PlanLimit = Extract<Fault, { kind: 'spend_limit' }>;

interface Failure {
  type: 'assistant';
  error?: string;
  api_error_status?: number;
  message: { content: ContentBlockParam[] };
}

export type Event =
  | { type: 'stream_event'; event: RawMessageStreamEvent }
  | {
      type: 'control_request';
      request_id: string;
      request: { subtype: string; server_name?: string; message?: McpRequest };
    }
  | { type: 'control_response' }
  | { type: 'user'; message: { content: string | ContentBlockParam[] } }
  | { type: 'system'; subtype: string; status?: string; tools?: string[] }
  | { type: 'rate_limit_event'; rate_limit_info: PlanUsage }
  | { type: 'result'; is_error: boolean; result?: string; errors?: string[] }
  | Failure;

/** With less of the plan left than this, the next request would probably be paid for. */
const NEARLY_SPENT = 0.99;
const STATUS_OF_ERROR: Partial<Record<string, number>> = { billing_error: 402, rate_limit: 429, invalid_request: 400 };

/** Its faults become the SDK's errors, so that they are waited out or explained like any other. */
export function errorFrom({ error = '', api_error_status, message }: Failure, plan: PlanUsage | undefined): Error {
  const said = oneLine(textOf(message.content), 400);
  const status = api_error_status ?? STATUS_OF_ERROR[error];
  if (error === 'authentication_failed' || status === 401) {
    const why = `Claude Code could not sign in: ${said.replace(/\.$/, '')}. Run \`claude auth login\` or sign in to your cloud, or correct the key or token in your shell; then run \`goal resume\`.`;
    return new KnownFault({ kind: 'lasting', why });
  }
  if (error === 'rate_limit' && plan?.status === 'rejected' && plan.resetsAt)
    return new KnownFault(planLimit(plan.resetsAt, 'Your Claude plan has reached its usage limit.'));
  if (status === undefined) return new KnownFault(noConnection(said, TRIES.down));
  return APIError.generate(status, { error: { message: said } }, said, new Headers());
}

/** The fault that keeps the next request from being paid for on top of the plan, if it would be. */
export function overageFault(plan: PlanUsage | undefined): PlanLimit | undefined {
  const {
    isUsingOverage,
    overageStatus = 'rejected',
    utilization = 0,
    resetsAt = Date.now() / 1000 + 3600,
  } = plan ?? {};
  const wouldPay = isUsingOverage || (overageStatus !== 'rejected' && utilization >= NEARLY_SPENT);
  if (!wouldPay || resetsAt * 1000 <= Date.now()) return undefined;
  return planLimit(
    resetsAt,
    'Your Claude plan is used up, and more would be paid for. `goal resume --max-cost USD` allows that.',
  );
}

function planLimit(resetsAt: number, why: string): PlanLimit {
  return { kind: 'spend_limit', why, until: resetsAt * 1000, isPlan: true };
}
