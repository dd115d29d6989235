import type { Outcome } from '../../../workflows/state/after-report.js';
import type { Checkout } from '../../checkpoint/scan/repository.js';
import type { Journal } from '../../journal/journal.js';

/** Follows the goal to another branch, and blocks it if the user has switched the checkout. */
export type BranchCheck = () => Outcome | undefined;

export const branchText = (branch: string | null): string => (branch === null ? 'a detached HEAD' : `branch ${branch}`);

export function branchCheck(
  journal: Journal,
  checkout: Checkout,
  switchesBranch: (command: string) => boolean,
): BranchCheck {
  return () => {
    const { branch, turn } = journal.state;
    const { name, accepted, switchedTo } = branch;
    const now = checkout.branch();
    if (now === undefined || (now === name && accepted === undefined)) return undefined;

    const isOwnSwitch = (): boolean => turn.started?.tool === 'bash' && switchesBranch(turn.started.what);
    const { worktree, workspace } = journal.state.goal.settings;
    if (name === undefined || now === name || (now === accepted && !worktree) || isOwnSwitch()) {
      journal.append({ type: 'branch', name: now });
      return undefined;
    }
    if (switchedTo !== now) journal.append({ type: 'branch_switched', to: now });
    if (worktree) {
      const reason = `Its worktree ${workspace} was switched from ${branchText(name)} to ${branchText(now)}. Switch it back, and run \`goal resume\`.`;
      return { kind: 'blocked', reason };
    }
    return {
      kind: 'blocked',
      reason:
        `The checkout was switched from ${branchText(name)} to ${branchText(now)}, so the goal stopped before its next command. ` +
        `Switch back and run \`goal resume\`. If you resume it as it is, it goes on with ${branchText(now)}.`,
    };
  };
}

/** Blocks the goal while a merge, rebase or the like that `isUsers` is unfinished. A commit would take its conflicts in. */
export function usersOperationIn(checkout: Checkout, isUsers: (time: number) => boolean): Outcome | undefined {
  const operation = checkout.unfinishedOperation();
  if (!operation || !isUsers(operation.beganAt)) return undefined;
  return {
    kind: 'blocked',
    reason:
      `A ${operation.name} that the goal did not begin is unfinished in the checkout, so the goal stopped before its next command. ` +
      'Finish or abort it, and run `goal resume`. If you resume it as it is, it goes on in the middle of that.',
  };
}

/** For a worktree that git no longer knows. */
export function cutOff(checkout: string): Outcome {
  return {
    kind: 'blocked',
    reason: `Its worktree has lost its repository, which was at ${checkout}. If that was moved, move it back or leave a symlink there; then run \`goal resume\`.`,
  };
}
