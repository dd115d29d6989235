import type { GoalFolder } from '../../activities/home/goal-folder.js';
import { addGrant, type GrantBody } from '../../activities/home/grants.js';
import { usingReserve } from '../../activities/home/reserve.js';
import { Roster } from '../../activities/home/roster.js';

/** Writes a grant, and leaves word for the worker, which announces it to the workflow now or when it next starts. */
export function deliver(folder: GoalFolder, grant: GrantBody): void {
  usingReserve(folder.home, () => void addGrant(folder.path, grant));
  announce(folder);
}

export function announce({ home, id }: GoalFolder): void {
  new Roster(home, 'inbox').add(id);
}
