import type { GoalFolder } from '../../activities/home/goal-folder.js';
import { UserError } from '../../activities/system/user-error.js';
import { isRunning } from '../../workflows/status.js';
import { goalIn, localView } from './status.js';
import { newestGoal, withWorkspaceLock } from './workspace.js';

/** Runs `work` while no goal can touch the workspace. */
export function withIdleWorkspace<T>(folder: GoalFolder, verb: string, work: () => Promise<T>): Promise<T> {
  const { workspace } = goalIn(folder).brief;
  return withWorkspaceLock(folder.home, workspace, () => {
    const { id, state } = localView(newestGoal(folder.home, workspace) ?? folder);
    if (!isRunning(state)) return work();
    throw new UserError(
      `Cannot ${verb} while goal ${id} is ${state} in this workspace. Run \`goal pause\` or \`goal clear\` first.`,
    );
  });
}
