import { existsSync, rmSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { toRaw, toText } from '../../activities/checkpoint/raw-paths.js';
import { findRepository } from '../../activities/checkpoint/scan/repository.js';
import type { GoalFolder } from '../../activities/store/goal-folder.js';
import type { Changes, Settings } from '../../activities/store/settings.js';
import {
  addWorktree,
  changeRepository,
  remakeWorktree,
  removeWorktreeFiles,
  uncommittedWork,
} from '../../activities/store/worktree.js';
import type { Environment } from '../../activities/util/environment.js';
import { errorMessage } from '../../activities/util/files.js';
import { UserError } from '../../activities/util/user-error.js';
import { commitAt, isInHead } from '../../activities/util/workspace-git.js';
import type { Goal, Worktree } from '../../workflows/state/goal.js';
import { shortId, some } from '../../workflows/words.js';
import { copyIgnoredFiles } from './ignored-files.js';
import { occupantOf } from './occupant.js';
import { askGit, submodulesIn, type WorktreePlan } from './worktree-plan.js';

/** Makes the goal's folder, branch and worktree, or none of them. Gives the settings as they are there. */
export async function createWorktree(folder: GoalFolder, settings: Settings, plan: WorktreePlan): Promise<Settings> {
  const { checkout, base } = plan;
  const workspace = join(folder.home, 'worktrees', `${basename(checkout)}-${shortId(folder.id)}`);
  // Git cannot have a branch `goal` and branches below `goal/`.
  const branch = plan.branch ?? `goal${(await commitAt(checkout, 'refs/heads/goal')) ? '-' : '/'}${folder.id}`;
  await changeRepository(checkout, 'branch', '--', branch, base).catch((error: unknown) => {
    throw new UserError(`The branch ${branch} could not be made: ${errorMessage(error)}. Give --branch another name.`);
  });
  try {
    folder.create();
    await addWorktree(checkout, workspace, branch);
    folder.updateWorktree({ copied: await copyIgnoredFiles(checkout, workspace) });
  } catch (error) {
    await removeWorktreeFiles(checkout, workspace);
    await changeRepository(checkout, 'branch', '--delete', '--force', '--', branch);
    rmSync(folder.path, { recursive: true, force: true });
    throw new UserError(`The worktree could not be made, and no goal was started: ${errorMessage(error)}.`);
  }
  const cwd = join(workspace, relative(settings.workspace, settings.cwd));
  return { ...settings, workspace, cwd, worktree: { ...plan, branch } };
}

/** Before a goal goes on. A worktree that was deleted is made again, and the changes returned then have it set up again. */
export async function reopenWorktree(folder: GoalFolder, goal: Goal, env: Environment): Promise<Changes> {
  const { workspace, worktree } = goal.settings;
  if (!worktree || existsSync(workspace)) return {};
  const { problem, copied } = folder.readWorktree();
  const from = goal.endedAt !== null && problem === undefined ? 'branch' : 'last seen';
  await remakeWorktree(folder, workspace, worktree, env, from).catch((error: unknown) => {
    throw new UserError(`The goal cannot go on: ${errorMessage(error)}. Fix that and try again.`);
  });
  folder.updateWorktree({
    copied: [...new Set([...copied, ...(await copyIgnoredFiles(worktree.checkout, workspace))])],
  });
  return { worktree };
}

/** Why `prune` must leave this goal's worktree where it is, if it must. */
export async function reasonToKeep(folder: GoalFolder, workspace: string): Promise<string | undefined> {
  if (!existsSync(workspace)) return undefined;
  const occupant = occupantOf(folder.home, workspace, folder);
  if (occupant) return `goal ${occupant.id} is active in it`;
  if (isLocked(workspace)) return 'it is locked (`git worktree unlock`)';
  const changes = await uncommittedWork(folder, workspace);
  if (!changes) return 'git cannot tell whether it has uncommitted changes';
  if (changes.length > 0) return `it has uncommitted changes (${some(changes, 3)})`;
  if (await askGit(workspace, 'rev-list', '--max-count=1', 'HEAD', '--not', '--branches', '--tags', '--remotes'))
    return 'it has commits that are on no branch, which `git switch -c NAME` there would keep';
  const submodules = submodulesIn(await askGit(workspace, 'ls-files', '--stage', '-z'));
  const nested = submodules.filter((path) => existsSync(join(workspace, path, '.git')));
  return nested.length > 0
    ? `it holds another repository (${some(nested, 3)}), which may have work of its own`
    : undefined;
}

/** Removes the worktree, and its branch if the checkout has all of that. Returns whether the branch is left. */
export async function removeWorktree(workspace: string, { checkout, branch }: Worktree): Promise<boolean> {
  await removeWorktreeFiles(checkout, workspace);
  if (!existsSync(checkout)) return false;
  const isMerged = await isInHead(checkout, `refs/heads/${branch}`);
  // Git's own test would count a branch as merged once it is pushed.
  if (isMerged) await changeRepository(checkout, 'branch', '--delete', '--', branch).catch(() => undefined);
  return (await commitAt(checkout, `refs/heads/${branch}`)) !== undefined;
}

function isLocked(workspace: string): boolean {
  const own = findRepository(toRaw(workspace))?.own;
  return own !== undefined && existsSync(join(toText(own), 'locked'));
}
