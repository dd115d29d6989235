import { afterGrants } from '../../workflows/after-grants.js';
import type { Goal } from '../../workflows/goal.js';
import { isRunning, type Status, statusOf } from '../../workflows/status.js';
import type { Aftermath, GoalFolder, Live } from './goal-folder.js';
import { readGrants } from './grants.js';
import { Mandate } from './mandate.js';

/** A status, with what only the goal's own host knows. */
export interface View extends Status {
  doing: Live['doing'];
  aftermath: Aftermath | null;
  /** Null when no worker is alive here. */
  workerPid: number | null;
  /** The task queue of the host that has the goal, when that is not this one. */
  host: string | null;
}

/** The goal as its workflow last published it, moved on by the grants that are still on their way. */
export function currentGoal(folder: GoalFolder): Goal | undefined {
  const goal = folder.readGoal();
  if (!goal || readGrants(folder.path, goal.grantsRead).length === 0) return goal;
  return afterGrants(goal, new Mandate(folder).newsAfter(goal.grantsRead));
}

export function viewOf(folder: GoalFolder, goal: Goal, workerPid: number | null): View {
  const status = statusOf({ ...goal, busy: goal.busy && workerPid !== null }, Date.now());
  const live = goal.endedAt === null ? folder.readLive() : undefined;
  return {
    ...status,
    usage: live?.usage ?? status.usage,
    pending: status.pending?.kind === 'approval' ? (live?.approval ?? status.pending) : status.pending,
    doing: (workerPid !== null && isRunning(status.state) && live?.doing) || null,
    aftermath: (goal.endedAt !== null && folder.readAftermath()) || null,
    workerPid,
    host: null,
  };
}
