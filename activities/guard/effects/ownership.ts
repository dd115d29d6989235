import type { Stats } from 'node:fs';
import { isWithin } from '../../util/files.js';
import { birthTime, inspect } from '../../util/inspect.js';
import type { GuardContext } from '../types.js';

/** Whether the user made this file or folder, or has changed this file. */
export async function isUsers(path: string, stats: Stats, context: GuardContext): Promise<boolean> {
  const changedByUser = context.isUsersTime(stats.ctimeMs);
  if (changedByUser && !stats.isDirectory()) return true;
  // Package managers and `git clone` hard-link old files into new places.
  const linkedByGoal = stats.isFile() && stats.nlink > 1 && !changedByUser;
  if (context.isUsersTime(birthTime(stats)) && !linkedByGoal) return true;
  if (await context.existedAtStart(path)) return true;
  return !stats.isDirectory() && isWithin(context.workspace, path) && (await context.hasUsersChanges?.(path)) === true;
}

/** For a file that differs from a commit: whether some of the difference is the user's work. It need not exist. */
export async function holdsUsersWork(path: string, context: GuardContext): Promise<boolean> {
  const stats = inspect(path);
  if (stats && !stats.isDirectory() && context.isUsersTime(stats.ctimeMs)) return true;
  if (context.hasUsersChanges && isWithin(context.workspace, path)) return context.hasUsersChanges(path);
  return stats ? isUsers(path, stats, context) : false;
}

/** Whether all at this path is the goal's own scratch. A workspace that lies under /tmp is not. */
export function isScratch(path: string, context: GuardContext): boolean {
  return context.isScratch(path) && !isWithin(path, context.workspace) && !isWithin(context.workspace, path);
}
