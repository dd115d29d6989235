import { withLastCheckpointLock } from '../../activities/store/checkpoints.js';
import { GoalFolder } from '../../activities/store/goal-folder.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import { UserError } from '../../activities/util/user-error.js';
import { isRunning, STATE_PHRASES } from '../../workflows/state/status.js';
import { goalIn, localStatus, localStatuses } from './status.js';
import { occupantOf, waitsToFollow } from './occupant.js';
import { withWorkspaceLock } from './workspace.js';
import { overlap } from '../../activities/store/workspace-lock.js';

/** Runs `work` while no goal can touch the workspace, be it from there, from a folder in it or from one around it. */
export function withIdleWorkspace<T>(folder: GoalFolder, verb: string, work: () => Promise<T>): Promise<T> {
  const { home } = folder;
  const { workspace } = goalIn(folder).settings;
  const workIfIdle = (): Promise<T> => {
    const mayWork = (status: FullStatus): boolean =>
      isRunning(status.state) && !waitsToFollow(home, goalIn(new GoalFolder(home, status.id)));
    // A damaged state is an error only in this workspace's own goal.
    const statuses = [localStatus(occupantOf(home, workspace) ?? folder), ...localStatuses(home, () => undefined)];
    const running = statuses.find((status) => overlap(status.workspace, workspace) && mayWork(status));
    if (!running) return withLastCheckpointLock(folder, work);
    const { id, state } = running;
    const where = running.workspace === workspace ? 'this workspace' : `${running.workspace}, which shares its files`;
    throw new UserError(
      `Cannot ${verb} while goal ${id} ${STATE_PHRASES[state]} in ${where}. Run \`goal pause ${id}\` or \`goal clear ${id}\` first.`,
    );
  };
  return withWorkspaceLock(home, workspace, workIfIdle, `\`goal ${verb}\``);
}
