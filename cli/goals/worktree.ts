import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { devNull } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { execa } from 'execa';
import { toRaw, toText } from '../../activities/checkpoint/raw-paths.js';
import { findRepository } from '../../activities/checkpoint/scan/repository.js';
import type { GoalFolder } from '../../activities/store/goal-folder.js';
import type { Changes, Settings } from '../../activities/store/settings.js';
import { runGitScript, uncommittedWork } from '../../activities/store/worktree.js';
import type { Environment } from '../../activities/util/environment.js';
import { errorMessage } from '../../activities/util/files.js';
import { findProgram } from '../../activities/util/programs.js';
import { UserError } from '../../activities/util/user-error.js';
import { commitAt, readGit } from '../../activities/util/workspace-git.js';
import type { Goal, Worktree } from '../../workflows/state/goal.js';
import { some } from '../../workflows/words.js';
import { withCheckpoints } from './checkpoints.js';
import { copyIgnoredFiles } from './ignored-files.js';
import { occupantOf } from './occupant.js';
import { removeTree } from './remove-tree.js';
import type { WorktreePlan } from './worktree-plan.js';

/** Makes the goal's folder, branch and worktree, or none of them. Gives the settings as they are there. */
export async function createWorktree(folder: GoalFolder, settings: Settings, plan: WorktreePlan): Promise<Settings> {
  const { checkout, base } = plan;
  const workspace = join(folder.home, 'worktrees', `${basename(checkout)}-${folder.id.slice(0, 6)}`);
  // Git cannot have a branch `goal` and branches below `goal/`.
  const branch = plan.branch ?? `goal${(await commitAt(checkout, 'refs/heads/goal')) ? '-' : '/'}${folder.id}`;
  await git(checkout, 'branch', '--', branch, base).catch((error: unknown) => {
    throw new UserError(`The branch ${branch} could not be made: ${errorMessage(error)}. Give --branch another name.`);
  });
  try {
    folder.create();
    await addWorktree(checkout, workspace, branch);
    folder.updateWorktree({ copied: await copyIgnoredFiles(checkout, workspace) });
  } catch (error) {
    await detach(checkout, workspace);
    await git(checkout, 'branch', '--delete', '--force', '--', branch);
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
  await remake(folder, goal, worktree, env);
  return { worktree };
}

async function remake(
  folder: GoalFolder,
  goal: Goal,
  { checkout, branch, base }: Worktree,
  env: Environment,
): Promise<void> {
  const { workspace } = goal.settings;
  const { commit, problem, copied } = folder.readWorktree();
  try {
    await detach(checkout, workspace);
    if (!(await commitAt(checkout, `refs/heads/${branch}`)))
      await git(checkout, 'branch', '--', branch, commit ?? base);
    await addWorktree(checkout, workspace, branch, '--no-checkout');
    const isAllCommitted = goal.endedAt !== null && problem === undefined;
    const isRestored = !isAllCommitted && (await restoreLastSeen(folder));
    const failure = await runGitScript(folder, env, `git reset --quiet ${isRestored ? '--mixed' : '--hard'}`);
    if (failure) throw new Error(failure);
    folder.updateWorktree({ copied: [...new Set([...copied, ...(await copyIgnoredFiles(checkout, workspace))])] });
  } catch (error) {
    await detach(checkout, workspace);
    throw new UserError(
      `The goal's worktree was deleted, and could not be made again: ${errorMessage(error)}. Put that right and try again.`,
    );
  }
}

function restoreLastSeen(folder: GoalFolder): Promise<boolean> {
  return withCheckpoints(folder, async (store) => {
    if (!(await store.find('start'))) return false;
    await store.nameLastScan('last-seen');
    await store.restore({ checkpoint: 'last-seen' }, 'all');
    return true;
  });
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
  const ask = async (...args: string[]): Promise<string> =>
    (await readGit(workspace, args, { workspace }))?.toString() ?? '';
  if (await ask('rev-list', '--max-count=1', 'HEAD', '--not', '--branches', '--tags', '--remotes'))
    return 'it has commits that are on no branch';
  const links = (await ask('ls-files', '--stage', '-z')).split('\0').filter((entry) => entry.startsWith('160000 '));
  const nested = links
    .map((entry) => entry.slice(entry.indexOf('\t') + 1))
    .filter((path) => existsSync(join(workspace, path, '.git')));
  return nested.length > 0
    ? `it holds another repository (${some(nested, 3)}), which may have work of its own`
    : undefined;
}

/** Removes the worktree, and its branch if the checkout has all of that. Returns whether the branch is left. */
export async function removeWorktree(workspace: string, { checkout, branch }: Worktree): Promise<boolean> {
  await detach(checkout, workspace);
  if (!existsSync(checkout)) return false;
  const isMerged = await readGit(checkout, ['merge-base', '--is-ancestor', `refs/heads/${branch}`, 'HEAD'], {
    workspace: checkout,
  });
  // Git's own test would count a branch as merged once it is pushed.
  if (isMerged) await git(checkout, 'branch', '--delete', '--', branch).catch(() => undefined);
  return (await commitAt(checkout, `refs/heads/${branch}`)) !== undefined;
}

function isLocked(workspace: string): boolean {
  const own = findRepository(toRaw(workspace))?.own;
  return own !== undefined && existsSync(join(toText(own), 'locked'));
}

async function addWorktree(checkout: string, workspace: string, branch: string, ...flags: string[]): Promise<void> {
  mkdirSync(dirname(workspace), { recursive: true });
  await git(checkout, 'worktree', 'add', '--quiet', ...flags, workspace, branch);
}

/** The files go first: git would give up on a folder that it no longer recognises. */
async function detach(checkout: string, workspace: string): Promise<void> {
  await removeTree(workspace);
  await git(checkout, 'worktree', 'remove', '--force', workspace).catch(() => undefined);
}

/** For what changes the repository, but reads no file that a goal has written. */
async function git(checkout: string, ...args: string[]): Promise<void> {
  const program = findProgram('git', process.env.PATH, checkout);
  if (!program) throw new Error('git is not installed');
  const env = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const settings = ['-c', `core.hooksPath=${devNull}`, '-c', 'core.fsmonitor='];
  const { failed, stderr, shortMessage } = await execa(program, [...settings, ...args], {
    cwd: checkout,
    env,
    stdin: 'ignore',
    reject: false,
  });
  if (failed)
    throw new Error(
      (stderr || (shortMessage ?? ''))
        .replace(/^hint:.*/gm, '')
        .replace(/^(fatal|error): /gm, '')
        .trim(),
    );
}
