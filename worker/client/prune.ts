import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import type { GoalFolder } from '../../activities/home/goal-folder.js';
import { Roster } from '../../activities/home/roster.js';
import type { View } from '../../activities/home/view.js';
import { pidOf } from '../stack/layout.js';
import { announce } from './deliver.js';
import { localView } from './status.js';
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
  return existsSync(join(home, CACHES)) && goalFolders(home).every((folder) => viewIfReadable(folder)?.endedAt);
}

export async function deleteIdleCaches(home: string): Promise<void> {
  if (hasIdleCaches(home)) await removeTree(join(home, CACHES));
}

/** Undefined for a goal whose state is damaged. */
export function viewIfReadable(folder: GoalFolder): View | undefined {
  try {
    return localView(folder);
  } catch {
    return undefined;
  }
}

/** False if the goal is kept, having been resumed while the user was asked. */
export async function deleteGoal(folder: GoalFolder): Promise<boolean> {
  const view = viewIfReadable(folder);
  if (!view) {
    await remove(folder);
    // Its workflow may still run. The worker ends one whose folder is gone.
    announce(folder);
    return true;
  }
  return withWorkspaceLock(folder.home, view.workspace, async () => {
    if (viewIfReadable(folder)?.endedAt === null) return false;
    await remove(folder);
    return true;
  });
}

/** Waits a moment for the worker to delete these goals' histories from Temporal. False if some are left for later. */
export async function historiesAreGone(home: string, ids: readonly string[]): Promise<boolean> {
  const pruned = new Roster(home, 'pruned');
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
  new Roster(folder.home, 'pruned').add(folder.id);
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
