import { GoalFolder } from '../../activities/home/goal-folder.js';
import { currentGoal, type View, viewOf } from '../../activities/home/view.js';
import { UserError } from '../../activities/system/user-error.js';
import { ended, TERMINATED } from '../../workflows/after-grants.js';
import type { Goal } from '../../workflows/goal.js';
import { hasEnded } from '../../workflows/status.js';
import { pidOf } from '../stack/layout.js';
import { usesCluster } from '../stack/target.js';
import { type Found, otherHostsGoals } from './find.js';

export function goalIn(folder: GoalFolder): Goal {
  const goal = currentGoal(folder);
  if (goal) return goal;
  throw new UserError(`The data of goal ${folder.id} has been deleted.`);
}

/**
 * A goal of this host is read from its folder, where its workflow publishes each change. That is quicker than the
 * status query, works with the stack down, and is the one account that a message to Temporal cannot forge.
 */
export function localView(folder: GoalFolder): View {
  return viewOf(folder, goalIn(folder), pidOf(folder.home, 'worker') ?? null);
}

export async function readView(home: string, found: Found): Promise<View> {
  if (!(found instanceof GoalFolder))
    return (await import('./temporal.js')).withTemporal(home, (temporal) => temporal.view(found.id));
  const view = localView(found);
  if (view.workerPid !== null || hasEnded(view.state) || !found.readRun() || !mayHaveServer(home)) return view;
  // With no worker to notice it, a Terminate has not reached the folder.
  const { withTemporal } = await import('./temporal.js');
  const isRunning = await withTemporal(home, (temporal) => temporal.isRunning(found.id)).catch(() => true);
  return isRunning ? view : viewOf(found, ended(goalIn(found), TERMINATED, Date.now()), null);
}

/** Active first, then newest first. */
export async function listViews(home: string): Promise<View[]> {
  const workerPid = pidOf(home, 'worker') ?? null;
  const local = GoalFolder.ids(home).flatMap((id) => {
    const folder = new GoalFolder(home, id);
    const goal = currentGoal(folder);
    return goal ? [viewOf(folder, goal, workerPid)] : [];
  });
  const views = [...local, ...(await otherHostsGoals(home))];
  return views.sort((a, b) => Number(hasEnded(a.state)) - Number(hasEnded(b.state)) || b.startedAt - a.startedAt);
}

export function mayHaveServer(home: string): boolean {
  return pidOf(home, 'server') !== undefined || usesCluster(home, process.env);
}
