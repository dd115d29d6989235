import type { MessageCreateParamsBase } from '@anthropic-ai/sdk/resources/messages';
import type { Outcome } from '../../workflows/contract.js';
import type { Mend, Role } from '../journal/entries.js';
import type { Session } from '../session/session.js';
import { type Fault, rejected } from './faults.js';

const BACKOFF_MS = { first: 500, most: 60_000 };

/** Waits a fault out, blocks on it, or journals a mend, after which the request is made again. */
export function afterFault(
  session: Session,
  role: Role,
  sent: MessageCreateParamsBase,
  fault: Fault,
): Outcome | undefined {
  const { failures, sameFailures } = session.memory.provider[role];
  switch (fault.kind) {
    case 'lasting':
      return { kind: 'blocked', reason: fault.why };
    case 'mendable':
      if (!couldHelp(fault.mend, session, role, sent)) {
        return { kind: 'blocked', reason: rejected(fault.why, role, sent.model).why };
      }
      session.journal.append({ type: 'mend', role, mend: fault.mend, why: fault.why });
      return undefined;
    case 'passing': {
      if (sameFailures >= (fault.mostTries ?? Infinity)) {
        return {
          kind: 'blocked',
          reason: `Requests to ${sent.model} keep failing, and \`goal resume\` tries again: ${fault.why}`,
        };
      }
      const backoff = Math.min(BACKOFF_MS.first * 2 ** (failures - 1), BACKOFF_MS.most) * (1 + Math.random() / 4);
      const wakeAt = Math.ceil(Date.now() + Math.max(fault.retryAfterMs ?? 0, backoff));
      return { kind: 'sleep', sleep: { cause: 'provider', reason: fault.why, wakeAt } };
    }
  }
}

/** A mend must change the request, or it would be tried for ever. */
function couldHelp(mend: Mend, { memory }: Session, role: Role, sent: MessageCreateParamsBase): boolean {
  const thread = memory.threads[role];
  switch (mend) {
    case 'drop_thinking':
      return thread?.hasThinking === true;
    case 'drop_cache':
      return !memory.provider[role].mends.has(mend);
    case 'drop_tool_choice':
      return sent.tool_choice !== undefined;
    case 'drop_effort':
    case 'plain_json':
      return sent.output_config !== undefined;
    case 'shorten':
    case 'ask_again':
      return role === 'evaluator' || thread?.isFresh === false;
  }
}
