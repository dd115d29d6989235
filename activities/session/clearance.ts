import { clearCommand } from '../guard/guard.js';
import { mayLeaveAsTyped } from '../guard/leaving.js';
import { readLine } from '../guard/reading/line.js';
import type { Clearance, GuardContext } from '../guard/types.js';
import type { GoalFolder } from '../home/goal-folder.js';
import type { Mandate } from '../home/mandate.js';
import type { Checkpoints } from '../checkpoint/types.js';
import { usersWork } from './users-work.js';

export type Pause = Extract<Clearance, { decision: 'pause' }>;

/** What the guard must know of a goal. */
export function goalContext(
  folder: GoalFolder,
  { terms: { workspace, allow, rules }, startedAt }: Mandate,
  store: Checkpoints,
): Omit<GuardContext, 'cwd' | 'userHome' | 'outside' | 'hostPath' | 'isScratch'> {
  return { workspace, allow, rules, startedAt, ...usersWork(folder, workspace, startedAt, store) };
}

/** The guard's answer. With `ask`, even a harmless command pauses, unless all of it is on the allow list. */
export async function clearanceOf(command: string, context: GuardContext, ask: boolean): Promise<Clearance> {
  const clearance = await clearCommand(command, context);
  if (clearance.decision === 'pause' && clearance.outside && !context.outside) {
    // The whole line would leave the sandbox, so the scope must count what it does to the real /tmp.
    return clearCommand(command, { ...context, hostPath: (path) => path, isScratch: () => false });
  }
  if (!ask || clearance.decision !== 'allow') return clearance;
  const { outside, operation = ASKED.command, scope = ASKED.scope } = clearance;
  const isListed = context.allow.length > 0 && mayLeaveAsTyped(command, readLine(command, context));
  return isListed
    ? { ...clearance, operation }
    : { decision: 'pause', category: ASKED.category, operation, scope, outside, hits: clearance.hits };
}

export const ASKED = {
  category: 'Ask',
  command: 'Run a command',
  edit: 'Change a file',
  scope: 'you asked to approve every command and edit',
};
