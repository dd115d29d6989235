import { type ActionBody, addAction } from './actions.js';
import { usingDiskReserve } from './disk-reserve.js';
import type { GoalFolder } from './goal-folder.js';
import { IdSet } from './id-set.js';

/** Stores an action, and leaves a note for the worker, which signals the workflow now or when it next starts. */
export function deliver(folder: GoalFolder, action: ActionBody): void {
  usingDiskReserve(folder.home, () => addAction(folder, action));
  announce(folder);
}

export function announce({ home, id }: GoalFolder): void {
  new IdSet(home, 'inbox').add(id);
}
