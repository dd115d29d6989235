import type { MessageCreateParamsBase } from '@anthropic-ai/sdk/resources/messages';
import type { Outcome } from '../../workflows/state/after-report.js';
import type { Fallback, Role } from '../journal/entries.js';
import type { Journal } from '../journal/journal.js';
import { type Fault, rejected } from './faults.js';
import { afterSpendLimit } from './spend-limit.js';

const BACKOFF_MS = { first: 500, most: 60_000 };

/** Waits a fault out, blocks on it, or journals a fallback, after which the request is made again. */
export function afterFault(
  journal: Journal,
  role: Role,
  sent: MessageCreateParamsBase,
  fault: Fault,
): Outcome | undefined {
  const { failures, sameFailures } = journal.state.provider[role];
  switch (fault.kind) {
    case 'lasting':
      return { kind: 'blocked', reason: fault.why };
    case 'spend_limit':
      return afterSpendLimit(journal.state.goal, fault, Date.now());
    case 'fallback':
      if (!couldHelp(fault.fallback, journal, role, sent)) {
        return { kind: 'blocked', reason: rejected(fault.why, role, sent.model).why };
      }
      journal.append({ type: 'fallback', role, fallback: fault.fallback, why: fault.why });
      return undefined;
    case 'unreachable':
      if (failures >= fault.tries && !Object.values(journal.state.provider).some(({ hasAnswered }) => hasAnswered)) {
        const reason = `The model's server has never answered this goal: ${fault.why}. ${fault.fix}. Then run \`goal resume\`.`;
        return { kind: 'blocked', reason };
      }
      return backOff(fault.why, failures);
    case 'passing':
      if (sameFailures >= (fault.mostTries ?? Infinity)) {
        return {
          kind: 'blocked',
          reason: `Requests to ${sent.model} keep failing, and \`goal resume\` tries again: ${fault.why}`,
        };
      }
      return backOff(fault.why, failures, fault.retryAfterMs);
  }
}

function backOff(reason: string, failures: number, retryAfterMs = 0): Outcome {
  const backoff = Math.min(BACKOFF_MS.first * 2 ** (failures - 1), BACKOFF_MS.most) * (1 + Math.random() / 4);
  const wakeAt = Math.ceil(Date.now() + Math.max(retryAfterMs, backoff));
  return { kind: 'sleep', sleep: { cause: 'provider', reason, wakeAt } };
}

/** A fallback must change the request, or it would be tried for ever. */
function couldHelp(fallback: Fallback, { state }: Journal, role: Role, sent: MessageCreateParamsBase): boolean {
  const conversation = state.conversations[role];
  switch (fallback) {
    case 'drop_thinking':
      return conversation?.hasThinking === true;
    case 'drop_images':
      return (conversation?.images.size ?? 0) > 0;
    case 'drop_cache':
      return !state.provider[role].fallbacks.has(fallback);
    case 'drop_tool_choice':
      return sent.tool_choice !== undefined;
    case 'drop_effort':
    case 'plain_json':
      return sent.output_config !== undefined;
    case 'shorten':
    case 'ask_again':
      return role !== 'work' || conversation?.isFresh === false;
  }
}
