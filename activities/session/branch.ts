import type { Outcome } from '../../workflows/contract.js';
import { realPath } from '../checkpoint/disk.js';
import { toRaw } from '../checkpoint/raw-paths.js';
import { branchAt } from '../checkpoint/scan/repository.js';
import { switchesBranch } from '../guard/branches.js';
import { guardContext } from './authorize.js';
import type { Session } from './session.js';

export function currentBranch(workspace: string): string | null | undefined {
  const root = realPath(toRaw(workspace));
  return root === undefined ? undefined : branchAt(root);
}

export const branchText = (branch: string | null): string => (branch === null ? 'a detached HEAD' : `branch ${branch}`);

/** Follows the goal to another branch, and blocks it if the user has switched the checkout. */
export function checkBranch(session: Session): Outcome | undefined {
  const { journal, memory, terms, cwd } = session;
  const { name, accepted, switchedTo } = memory.branch;
  const now = currentBranch(terms.workspace);
  if (now === undefined || (now === name && accepted === undefined)) return undefined;

  const command = memory.turn.started?.tool === 'bash' && memory.turn.started.what;
  const isOwn = (): boolean => !!command && switchesBranch(command, guardContext(session, { cwd, outside: false }));
  if (name === undefined || now === name || now === accepted || isOwn()) {
    journal.append({ type: 'branch', name: now });
    return undefined;
  }
  if (switchedTo !== now) journal.append({ type: 'branch_switched', to: now });
  return {
    kind: 'blocked',
    reason:
      `The checkout was switched from ${branchText(name)} to ${branchText(now)}, so the goal stopped before its next command. ` +
      `Switch back and run \`goal resume\`. If you resume it as it is, it goes on with ${branchText(now)}.`,
  };
}
