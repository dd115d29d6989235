import { rmSync } from 'node:fs';
import { execa } from 'execa';
import type { GoalFolder } from '../../activities/home/goal-folder.js';
import type { View } from '../../activities/home/view.js';
import { announce } from './deliver.js';
import { localView } from './status.js';
import { withWorkspaceLock } from './workspace.js';

/** The system's own tools, which follow no symlink that a goal left in its private /tmp. */
const system = execa({ env: { PATH: '/usr/bin:/bin:/run/current-system/sw/bin' }, extendEnv: false, reject: false });

/** In bytes. */
export async function sizesOf(folders: readonly GoalFolder[]): Promise<number> {
  const [first] = folders;
  if (!first) return 0;
  const { stdout } = await system('du', ['-skc', ...folders.map(({ id }) => id)], { cwd: `${first.home}/goals` });
  return (Number.parseInt(stdout.split('\n').at(-1) ?? '', 10) || 0) * 1024;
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

async function remove(folder: GoalFolder): Promise<void> {
  rmSync(folder.file('state.json'), { force: true });
  try {
    rmSync(folder.path, { recursive: true, force: true });
  } catch {
    // Some tools leave read-only folders behind.
    await system('chmod', ['-R', 'u+rwX', folder.path]);
    rmSync(folder.path, { recursive: true, force: true });
  }
}
