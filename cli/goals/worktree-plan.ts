import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Checkout } from '../../activities/checkpoint/scan/repository.js';
import type { Changes, Settings } from '../../activities/store/settings.js';
import { UserError } from '../../activities/util/user-error.js';
import { commitAt, readGit } from '../../activities/util/workspace-git.js';
import type { Worktree } from '../../workflows/state/goal.js';
import { some } from '../../workflows/words.js';

/** Without a `branch`, it is named after the goal. */
export type WorktreePlan = Omit<Worktree, 'branch'> & { branch: string | undefined };

const IN_CHECKOUT = 'or start the goal without --worktree and --queue';

/** Says where a worktree would come from, or why there can be none. `followed` is that of the goal named by `--after`. */
export async function planWorktree(
  { workspace, cwd, checks, setup }: Settings,
  branch: string | undefined,
  followed: Worktree | undefined,
): Promise<WorktreePlan> {
  if (!existsSync(join(workspace, '.git')))
    throw new UserError(
      `${workspace} is not a git repository, so it can have no worktree. Run \`git init\` and commit, ${IN_CHECKOUT}.`,
    );
  const base = followed?.base ?? (await commitAt(workspace, 'HEAD'));
  if (!base) throw new UserError(`${workspace} has no commit for a worktree to start from. Make one, ${IN_CHECKOUT}.`);

  if (cwd !== workspace && !(await askGit(workspace, 'ls-tree', base, '--', `:(literal)${relative(workspace, cwd)}`)))
    throw new UserError(
      `${cwd} is in no commit, so a worktree would lack it. Commit it, or start from a folder above.`,
    );
  if (setup === undefined && (await askGit(workspace, 'ls-tree', base, '.gitmodules'))) {
    const submodules = submodulesIn(await askGit(workspace, 'ls-tree', '-r', '-z', base));
    if (submodules.length > 0) throw submodulesError(submodules);
  }
  assertFreeOfCheckout({ checks, setup }, workspace);
  if (branch !== undefined && (await commitAt(workspace, `refs/heads/${branch}`)))
    throw new UserError(`The branch ${branch} exists already. Give --branch another name, or leave it out.`);
  const baseBranch = followed ? followed.baseBranch : (new Checkout(workspace).branch() ?? null);
  return { checkout: followed?.checkout ?? workspace, base, baseBranch, branch };
}

/** What git prints, or nothing if it fails. */
export async function askGit(workspace: string, ...args: string[]): Promise<string> {
  return (await readGit(workspace, args, { workspace }))?.toString() ?? '';
}

/** The paths of the submodules in the output of `ls-tree -z` or `ls-files --stage -z`. */
export function submodulesIn(listing: string): string[] {
  const entries = listing.split('\0').filter((entry) => entry.startsWith('160000 '));
  return entries.map((entry) => entry.slice(entry.indexOf('\t') + 1));
}

function submodulesError(paths: string[]): UserError {
  return new UserError(
    `The repository has submodules (${some(paths)}), which are empty in a new worktree. Add --setup "git submodule update --init --recursive", ` +
      'with your install after it, or --setup none if the goal does not need them. Changes inside a submodule are not committed to the ' +
      "goal's branch: for such work, start without --worktree and --queue.",
  );
}

export function assertFreeOfCheckout({ checks = [], setup }: Changes, checkout: string): void {
  const namesIt = (command: string): boolean => {
    const parts = command.split(checkout);
    return parts.slice(1).some((after, at) => !/^[\w.-]/.test(after) && !/[\w.]$/.test(parts[at] ?? ''));
  };
  const bound = [...checks, setup ?? ''].find(namesIt);
  if (bound === undefined) return;
  throw new UserError(
    `\`${bound}\` names ${checkout}, so it would use your checkout's files and not the goal's. Write the path relative to the folder that the goal starts in.`,
  );
}
