import { afterActions, type PublicAction } from '../../workflows/state/after-action.js';
import { afterDowntime } from '../../workflows/state/clock.js';
import type { Goal } from '../../workflows/state/goal.js';
import { isRunning, type Status, statusOf } from '../../workflows/state/status.js';
import { redactFields } from '../sandbox/secrets/redact.js';
import { publicAction, readActions, withShownChecks } from './actions.js';
import { downtimeOf } from './downtime.js';
import type { FinalChanges, GoalFolder, LastNotice, Live } from './goal-folder.js';
import type { QueuePlace } from './queue-place.js';
import { redactorFor, strictly } from './redactors.js';

/** A status, with what only the goal's own host knows. */
export interface FullStatus extends Status {
  doing: Live['doing'];
  aftermath: FinalChanges | null;
  /** For an ended goal with a worktree: the tip of its branch, and why its work is not all there, if it is not. */
  commit: { id: string | null; problem: string | null; branchState?: 'unmerged' | 'merged' | 'deleted' } | null;
  /** Set by `status`, for a queued goal. */
  queue?: QueuePlace | null;
  mcpFaults?: Live['mcpFaults'];
  /** Null unless the latest run of the notifier failed. */
  notifyFailure: LastNotice['failure'];
  /** Null when no worker is alive here. */
  workerPid: number | null;
  /** The task queue of the host that has the goal, when that is not this one. */
  host: string | null;
}

/** The goal as its workflow last published it, brought up to date. */
export function currentGoal(folder: GoalFolder): Goal | undefined {
  const goal = folder.readPublished();
  return goal && upToDate(folder, goal);
}

/** Takes in the actions that are still on their way to the workflow, and any downtime since. */
export function upToDate(folder: GoalFolder, goal: Goal): Goal {
  return afterDowntime(afterActions(goal, publicActionsAfter(folder, goal.actionsRead)), downtimeOf(folder.home));
}

/** What Temporal and the published state may hold of the actions after this one: no permission and no secret. */
export function publicActionsAfter(folder: GoalFolder, actionsRead: number): PublicAction[] {
  const actions = readActions(folder.path, actionsRead);
  if (!actions.some((action) => 'changes' in action)) return actions.map(publicAction);
  const redact = redactorFor(folder);
  return actions.map((action) => redactFields(publicAction(withShownChecks(action, redact)), strictly(redact)));
}

export function fullStatusOf(folder: GoalFolder, goal: Goal, workerPid: number | null): FullStatus {
  const status = statusOf({ ...goal, busy: goal.busy && workerPid !== null }, Date.now());
  const last = folder.readLive();
  const live = goal.endedAt === null ? last : undefined;
  const record = goal.endedAt !== null && goal.settings.worktree && folder.readWorktree();
  return {
    ...status,
    usage: live?.usage ?? status.usage,
    checks: status.checks.map((check) => live?.checks?.find(({ command }) => command === check.command) ?? check),
    pending: status.pending?.kind === 'approval' ? (live?.approval ?? status.pending) : status.pending,
    doing: (workerPid !== null && isRunning(status.state) && live?.doing) || null,
    aftermath: (goal.endedAt !== null && folder.readFinalChanges()) || null,
    commit: record ? { id: record.commit ?? null, problem: record.problem ?? null } : null,
    mcpFaults: last?.mcpFaults ?? {},
    notifyFailure: folder.readLastNotice()?.failure ?? null,
    workerPid,
    host: null,
  };
}
