import { guardCommand } from '../../guard/guard.js';
import { mayRunOutsideAsTyped } from '../../guard/outside-sandbox.js';
import { readLine } from '../../guard/reading/line.js';
import type { GuardDecision, GuardContext } from '../../guard/types.js';

/** The guard's answer. With `ask`, even a harmless command pauses, unless all of it is on the allow list. */
export async function guardDecisionOn(command: string, context: GuardContext, ask: boolean): Promise<GuardDecision> {
  const guarded = await guardCommand(command, context);
  if (guarded.decision === 'pause' && guarded.outside && !context.outside) {
    // The whole line would leave the sandbox, so the scope must count what it does to the real /tmp.
    return guardCommand(command, { ...context, hostPath: (path) => path, isScratch: () => false });
  }
  if (!ask || guarded.decision !== 'allow') return guarded;
  const { outside, operation = ASKED.command, scope = ASKED.scope } = guarded;
  const isListed = context.allow.length > 0 && mayRunOutsideAsTyped(command, readLine(command, context));
  return isListed
    ? { ...guarded, operation }
    : { decision: 'pause', category: ASKED.category, operation, scope, outside, hits: guarded.hits };
}

export const ASKED = {
  category: 'Ask',
  command: 'Run a command',
  edit: 'Change a file',
  scope: 'you asked to approve every command and edit',
};
