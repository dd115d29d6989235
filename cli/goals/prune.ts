import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { GoalFolder } from '../../activities/store/goal-folder.js';
import { IdSet } from '../../activities/store/id-set.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import { attempt } from '../../activities/util/inspect.js';
import { pidOf } from '../../worker/stack/paths.js';
import { announce } from '../../activities/store/inbox.js';
import { removeTree, system } from '../../activities/util/remove-tree.js';
import { goalIn, localStatus } from './status.js';
import { forgetGoal, goalFolders, withWorkspaceLock } from './workspace.js';
import { reasonToKeep, removeWorktree } from './worktree.js';

export const CACHES = 'packages';
const HISTORY_WAIT_MS = 5000;

/** In bytes. `paths` are relative to the home. */
export async function sizeOf(home: string, paths: readonly string[]): Promise<number> {
  if (paths.length === 0) return 0;
  const { stdout } = await system('du', ['-skc', ...paths], { cwd: home });
  return (Number.parseInt(stdout.split('\n').at(-1) ?? '', 10) || 0) * 1024;
}

/** The package caches are shared, so they can go only while no goal is active. */
export function hasIdleCaches(home: string): boolean {
  return existsSync(join(home, CACHES)) && goalFolders(home).every((folder) => statusIfReadable(folder)?.endedAt);
}

export async function deleteIdleCaches(home: string): Promise<void> {
  if (hasIdleCaches(home)) await removeTree(join(home, CACHES));
}

/** Undefined for a goal whose state is damaged. */
export function statusIfReadable(folder: GoalFolder): FullStatus | undefined {
  return attempt(() => localStatus(folder));
}

/** What is left of a goal that was pruned. */
export interface Remains {
  id: string;
  worktree: { path: string; reason: string } | null;
  /** It is not merged, or is checked out. */
  branch: string | null;
}

/** Undefined if the goal is kept, having been resumed while the user was asked. */
export async function deleteGoal(folder: GoalFolder): Promise<Remains | undefined> {
  const nothing = { id: folder.id, worktree: null, branch: null };
  const status = statusIfReadable(folder);
  if (!status) {
    await remove(folder);
    // Its workflow may still run. The worker ends one whose folder is gone.
    announce(folder);
    return nothing;
  }
  return withWorkspaceLock(folder.home, status.workspace, async () => {
    const { settings, endedAt } = goalIn(folder);
    if (endedAt === null) return undefined;
    const { workspace: path, worktree } = settings;
    const reason = worktree && (await reasonToKeep(folder, path));
    const hasBranch = worktree && (reason || (await removeWorktree(path, worktree)));
    await remove(folder);
    forgetGoal(folder, settings);
    return { ...nothing, ...(reason && { worktree: { path, reason } }), ...(hasBranch && { branch: worktree.branch }) };
  });
}

/** The active goals that are to start from another's result, by that one's id. It must stay until they have. */
export function followersIn(home: string): Map<string, string> {
  const active = goalFolders(home).filter((folder) => folder.isActive);
  return new Map(
    active.flatMap((folder) => {
      const goal = statusIfReadable(folder) && goalIn(folder);
      const hasTakenResult = goal && goal.follows === null && (goal.prepared !== null || goal.turns > 0);
      return goal?.settings.after && !hasTakenResult ? [[goal.settings.after, folder.id]] : [];
    }),
  );
}

/** Waits a moment for the worker to delete these goals' histories from Temporal. False if some are left for later. */
export async function historiesAreGone(home: string, ids: readonly string[]): Promise<boolean> {
  const pruned = new IdSet(home, 'pruned');
  const wanted = new Set(ids);
  const deadline = Date.now() + HISTORY_WAIT_MS;
  while (pruned.ids().some((id) => wanted.has(id))) {
    if (pidOf(home, 'worker') === undefined || Date.now() > deadline) return false;
    await sleep(50);
  }
  return true;
}

async function remove(folder: GoalFolder): Promise<void> {
  // This also makes room on a full disk for the note to the worker.
  rmSync(folder.file('state.json'), { force: true });
  new IdSet(folder.home, 'pruned').add(folder.id);
  await removeTree(folder.path);
}
