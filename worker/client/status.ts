import { GoalFolder } from '../../activities/home/goal-folder.js';
import { currentGoal, type View, viewOf } from '../../activities/home/view.js';
import { errorMessage } from '../../activities/system/files.js';
import { UserError } from '../../activities/system/user-error.js';
import { TERMINATED } from '../../workflows/after-grants.js';
import type { Goal } from '../../workflows/goal.js';
import { hasEnded } from '../../workflows/status.js';
import { pidOf } from '../stack/layout.js';
import { usesCluster } from '../stack/target.js';
import { type Found, otherHostsGoals } from './find.js';
import { goalFolders, hasState } from './workspace.js';

export function goalIn(folder: GoalFolder): Goal {
  return reading(folder, () => {
    const goal = currentGoal(folder);
    if (goal?.brief) return goal;
    throw new Error('state.json holds no goal');
  });
}

/**
 * A goal of this host is read from its folder, where its workflow publishes each change. That is quicker than the
 * status query, works with the stack down, and is the one account that a message to Temporal cannot forge.
 */
export function localView(folder: GoalFolder): View {
  const goal = goalIn(folder);
  return reading(folder, () => viewOf(folder, goal, pidOf(folder.home, 'worker') ?? null));
}

export async function readView(home: string, found: Found): Promise<View> {
  if (!(found instanceof GoalFolder))
    return (await import('./temporal.js')).withTemporal(home, (temporal) => temporal.view(found.id));
  const view = localView(found);
  if (view.workerPid !== null || hasEnded(view.state) || !found.readRun() || !mayHaveServer(home)) return view;
  // With no worker to notice it, a Terminate has not reached the folder.
  const { withTemporal } = await import('./temporal.js');
  const isTerminated = await withTemporal(home, (temporal) => temporal.isTerminated(found.id)).catch(() => false);
  if (!isTerminated) return view;
  await (await import('./clear.js')).endWithoutWorker(found, TERMINATED);
  return localView(found);
}

/** Newest first. A goal that cannot be read is left out, with a warning. */
export function localViews(home: string, warn: (problem: string) => void): View[] {
  const views = goalFolders(home).flatMap((folder) => {
    try {
      return [localView(folder)];
    } catch (error) {
      warn(errorMessage(error));
      return [];
    }
  });
  return views.sort((a, b) => b.startedAt - a.startedAt);
}

/** Active first, then newest first. */
export async function listViews(home: string, warn: (problem: string) => void): Promise<View[]> {
  const views = [...localViews(home, warn), ...(await otherHostsGoals(home))];
  return views.sort((a, b) => Number(hasEnded(a.state)) - Number(hasEnded(b.state)) || b.startedAt - a.startedAt);
}

export function mayHaveServer(home: string): boolean {
  return pidOf(home, 'server') !== undefined || usesCluster(home, process.env);
}

function reading<T>(folder: GoalFolder, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!hasState(folder)) throw new UserError(`The data of goal ${folder.id} has been deleted.`);
    throw new UserError(
      `The state in ${folder.path} cannot be read: ${errorMessage(error)}. Put back a copy, or delete the goal with \`goal prune ${folder.id}\`.`,
    );
  }
}
