import { join } from 'node:path';
import { birthTime, inspect } from '../util/inspect.js';
import { HEADS, REBASE_VALUED, refChanges } from './effects/git-ref-changes.js';
import { gitOptions, isLocalGit, type Repository, repositoryAt } from './effects/git-repository.js';
import { wildcard } from './effects/glob.js';
import type { Call } from './reading/call.js';
import type { Line } from './reading/line.js';
import type { GuardDecision } from './types.js';

/**
 * A goal with a worktree shares the stash and the branches with the user and with other goals. It never needs to change
 * them, so such a command is refused without asking the user.
 */
export async function sharedRefAttempt(line: Line): Promise<GuardDecision | undefined> {
  const { ownBranch, workspace } = line.context;
  if (ownBranch === undefined) return undefined;
  for (const call of line.calls.filter(isLocalGit)) {
    const isStash = call.args[0] === 'stash' && !/^(list|show|create|apply)$/.test(call.args[1] ?? '');
    const names = branchesTouched(call).filter((name) => name !== ownBranch);
    if (!isStash && names.length === 0) continue;
    const [own, reached] = await Promise.all([workspace, call.cwd ?? workspace].map((cwd) => repositoryAt(cwd, line)));
    if (!own || reached?.commonDir !== own.commonDir) continue;
    if (isStash) {
      const message =
        'The command was not run: the stash is shared with the user and other goals. To put changes aside, commit them, or use ' +
        '`git diff > $TMPDIR/aside.patch && git apply -R $TMPDIR/aside.patch`.';
      return { decision: 'refuse', operation: 'Use the stash of a shared repository', message };
    }
    const other = await othersBranch(names, own);
    if (other === undefined) continue;
    const message = `The command was not run: the branch ${other} is not this goal's. Work on ${ownBranch}. To look at another, use \`git show\`, \`git diff\` or \`git switch --detach\`.`;
    return { decision: 'refuse', operation: "Change a branch that is not the goal's", message };
  }
  return undefined;
}

/** The branches that the call would check out, move or delete. A `*` in one stands for any text. */
function branchesTouched(call: Call): string[] {
  const changed = refChanges(call).flatMap((change) => {
    if (change.kind === 'switch') return change.detach ? [] : change.to;
    return change.kind === 'set' && change.ref.startsWith(HEADS) ? change.ref.slice(HEADS.length) : [];
  });
  const [first, second] = gitOptions(call, REBASE_VALUED).operands;
  if (call.args[0] === 'rebase' && second) return [...changed, second.text];
  const isDeletion = call.args[0] === 'branch' && gitOptions(call).has('d delete');
  return isDeletion && first ? gitOptions(call).operands.map(({ text }) => text) : changed;
}

/** A branch's reflog is as old as the branch, and so tells whether a command of the goal's made it. */
async function othersBranch(
  names: string[],
  { git, commonDir, line: { context } }: Repository,
): Promise<string | undefined> {
  const branches = await git('for-each-ref', '--format=%(refname:lstrip=2)', HEADS);
  const matchers = names.map((name) => wildcard(name));
  return branches.find((branch) => {
    if (branch === context.ownBranch || matchers.every((matches) => matches(branch) === false)) return false;
    const reflog = inspect(join(commonDir, 'logs', HEADS, branch));
    return !reflog || context.isUsersTime(birthTime(reflog));
  });
}
