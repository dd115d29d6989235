import { rmSync } from 'node:fs';
import { execa } from 'execa';
import type { GoalFolder } from '../../activities/home/goal-folder.js';
import { goalIn } from './status.js';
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

export function deleteGoal(folder: GoalFolder): Promise<void> {
  return withWorkspaceLock(folder.home, goalIn(folder).brief.workspace, async () => {
    // It may have been resumed while the user was asked.
    if (goalIn(folder).endedAt === null) return;
    rmSync(folder.file('state.json'));
    try {
      rmSync(folder.path, { recursive: true });
    } catch {
      // Some tools leave read-only folders behind.
      await system('chmod', ['-R', 'u+rwX', folder.path]);
      rmSync(folder.path, { recursive: true });
    }
  });
}
