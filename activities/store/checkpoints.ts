import { openCheckpoints } from '../checkpoint/checkpoints.js';
import type { Checkpoints } from '../checkpoint/types.js';
import { withLock } from '../util/lock.js';
import type { GoalFolder } from './goal-folder.js';

export function checkpointsOf(folder: GoalFolder, workspace: string): Checkpoints {
  return openCheckpoints({ folder: folder.file('checkpoints'), workspace, home: folder.home });
}

export const checkpointName = (turn: number): string => (turn === 0 ? 'start' : `turn-${turn}`);

/** A goal's last checkpoint can outlast its ending, and must not take in what a restore then does. */
export function withLastCheckpointLock<T>(folder: GoalFolder, work: () => Promise<T>): Promise<T> {
  return withLock(folder.file('last-checkpoint.lock'), work, `take the last checkpoint of goal ${folder.id}`);
}
