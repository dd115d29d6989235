import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import type { GoalFolder } from '../../activities/store/goal-folder.js';
import { IdSet } from '../../activities/store/id-set.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import { pidOf } from '../../worker/stack/paths.js';
import { announce } from '../../activities/store/inbox.js';
import { localStatus } from './status.js';
import { goalFolders, withWorkspaceLock } from './workspace.js';

export const CACHES = 'packages';
const HISTORY_WAIT_MS = 5000;

/** The system's own tools, which follow no symlink that a goal left in its private /tmp. */
const system = execa({ env: { PATH: '/usr/bin:/bin:/run/current-system/sw/bin' }, extendEnv: false, reject: false });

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
  try {
    return localStatus(folder);
  } catch {
    return undefined;
  }
}

/** False if the goal is kept, having been resumed while the user was asked. */
export async function deleteGoal(folder: GoalFolder): Promise<boolean> {
  const status = statusIfReadable(folder);
  if (!status) {
    await remove(folder);
    // Its workflow may still run. The worker ends one whose folder is gone.
    announce(folder);
    return true;
  }
  return withWorkspaceLock(folder.home, status.workspace, async () => {
    if (statusIfReadable(folder)?.endedAt === null) return false;
    await remove(folder);
    return true;
  });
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

async function removeTree(path: string): Promise<void> {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // Some tools leave read-only folders behind.
    await system('chmod', ['-R', 'u+rwX', path]);
    rmSync(path, { recursive: true, force: true });
  }
}
