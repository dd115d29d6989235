import { holdLock, tryLock } from '../util/lock.js';
import type { GoalFolder } from './goal-folder.js';
import { usingDiskReserve } from './disk-reserve.js';

/**
 * Held by a command while it checks a goal's state and adds an action, and by the worker from its last look at the
 * actions until the ending is on disk. So an action either comes in time to count, or finds the goal ended.
 */
export function withGoalLock<T>(folder: GoalFolder, work: () => T | Promise<T>): Promise<T> {
  const take = (): (() => void) | string =>
    usingDiskReserve(folder.home, () => tryLock(folder.file('lock'))) ??
    `another process to finish changing or ending goal ${folder.id}`;
  return holdLock(take, work);
}
