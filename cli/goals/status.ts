import { GoalFolder } from '../../activities/store/goal-folder.js';
import { currentGoal, type FullStatus, fullStatusOf } from '../../activities/store/local-status.js';
import { placeInQueue } from '../../activities/store/queue-place.js';
import { errorMessage } from '../../activities/util/files.js';
import { UserError } from '../../activities/util/user-error.js';
import { ended, TERMINATED } from '../../workflows/state/ending.js';
import type { Goal } from '../../workflows/state/goal.js';
import { hasEnded, needsPerson } from '../../workflows/state/status.js';
import { pidOf } from '../../worker/stack/paths.js';
import { usesCluster } from '../../worker/stack/target.js';
import { type Found, otherHostsGoals } from './find.js';
import { goalFolders, hasState } from './workspace.js';

export function goalIn(folder: GoalFolder): Goal {
  return reading(folder, () => {
    const goal = currentGoal(folder);
    if (goal?.settings) return goal;
    throw new Error('state.json holds no goal');
  });
}

/**
 * A goal of this host is read from its folder, where its workflow publishes each change. That is quicker than the
 * status query, works with the stack down, and cannot be forged by a message to Temporal.
 */
export function localStatus(folder: GoalFolder): FullStatus {
  return statusWith(pidOf(folder.home, 'worker'), folder);
}

function statusWith(workerPid: number | undefined, folder: GoalFolder): FullStatus {
  const goal = goalIn(folder);
  return reading(folder, () => fullStatusOf(folder, goal, workerPid ?? null));
}

export async function readStatus(home: string, found: Found): Promise<FullStatus> {
  if (!(found instanceof GoalFolder)) {
    const { withTemporal, otherHostsStatus } = await import('./temporal.js');
    return withTemporal(home, (workflows) => otherHostsStatus(workflows, found.id));
  }
  const local = localStatus(found);
  const queue = local.state === 'queued' ? placeInQueue(found, goalIn(found)) : null;
  const status = {
    ...local,
    queue,
    commit: local.commit && { ...local.commit, branchState: await branchStateOf(local) },
  };
  if (status.workerPid !== null || hasEnded(status.state) || !found.readRun() || !mayHaveServer(home)) return status;
  // With no worker to notice it, a Terminate has not reached the folder. A workflow that is not found does not count,
  // since this shell may name another server than the goal's.
  const { withTemporal } = await import('./temporal.js');
  const run = await withTemporal(home, (workflows) => workflows.describe(found.id)).catch(() => undefined);
  if (run?.status.name !== 'TERMINATED') return status;
  return fullStatusOf(found, ended(goalIn(found), TERMINATED, run.closeTime?.getTime() ?? Date.now()), null);
}

async function branchStateOf({ checkout, branch, commit }: FullStatus): Promise<'unmerged' | 'merged' | 'deleted'> {
  const { commitAt, isInHead } = await import('../../activities/util/workspace-git.js');
  const tip = await commitAt(checkout ?? '', `refs/heads/${branch}`);
  return (await isInHead(checkout ?? '', tip ?? commit?.id ?? '')) ? 'merged' : tip ? 'unmerged' : 'deleted';
}

/** Newest first. A goal that cannot be read is left out, with a warning. */
export function localStatuses(home: string, warn: (problem: string) => void): FullStatus[] {
  const workerPid = pidOf(home, 'worker');
  const statuses = goalFolders(home).flatMap((folder) => {
    try {
      return [statusWith(workerPid, folder)];
    } catch (error) {
      warn(errorMessage(error));
      return [];
    }
  });
  return statuses.sort((a, b) => b.startedAt - a.startedAt);
}

/** Those that need a person, then the other active ones, then the ended; each newest first. */
export async function listStatuses(home: string, warn: (problem: string) => void): Promise<FullStatus[]> {
  const statuses = [...localStatuses(home, warn), ...(await otherHostsGoals(home))];
  const rank = ({ state }: FullStatus): number => (needsPerson(state) ? 0 : hasEnded(state) ? 2 : 1);
  return statuses.sort((a, b) => rank(a) - rank(b) || (b.endedAt ?? b.startedAt) - (a.endedAt ?? a.startedAt));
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
