import { afterActions, type PublicAction } from '../../workflows/state/after-action.js';
import type { Goal } from '../../workflows/state/goal.js';
import { isRunning, type Status, statusOf } from '../../workflows/state/status.js';
import { redactFields } from '../sandbox/secrets/redact.js';
import { publicAction, readActions, withShownChecks } from './actions.js';
import type { FinalChanges, GoalFolder, LastNotice, Live } from './goal-folder.js';
import { redactorFor, strictly } from './redactors.js';

/** A status, with what only the goal's own host knows. */
export interface FullStatus extends Status {
  doing: Live['doing'];
  aftermath: FinalChanges | null;
  /** Null unless the latest run of the notifier failed. */
  notifyFailure: LastNotice['failure'];
  /** Null when no worker is alive here. */
  workerPid: number | null;
  /** The task queue of the host that has the goal, when that is not this one. */
  host: string | null;
}

/** The goal as its workflow last published it, moved on by the actions that are still on their way. */
export function currentGoal(folder: GoalFolder): Goal | undefined {
  const goal = folder.readPublished();
  return goal && afterActions(goal, publicActionsAfter(folder, goal.actionsRead));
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
  const live = goal.endedAt === null ? folder.readLive() : undefined;
  return {
    ...status,
    usage: live?.usage ?? status.usage,
    checks: status.checks.map((check) => live?.checks?.find(({ command }) => command === check.command) ?? check),
    pending: status.pending?.kind === 'approval' ? (live?.approval ?? status.pending) : status.pending,
    doing: (workerPid !== null && isRunning(status.state) && live?.doing) || null,
    aftermath: (goal.endedAt !== null && folder.readFinalChanges()) || null,
    notifyFailure: folder.readLastNotice()?.failure ?? null,
    workerPid,
    host: null,
  };
}
