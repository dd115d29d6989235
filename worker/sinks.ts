import type { InjectedSinks } from '@temporalio/worker';
import { GoalFolder, isGoalId } from '../activities/store/goal-folder.js';
import type { Runners } from '../activities/runtime/runners.js';
import type { GoalSinks } from '../workflows/contract.js';
import type { Goal } from '../workflows/state/goal.js';

/** A sink adds nothing to the history, so the goal's folder can follow every change of state for free. */
export function createSinks(
  home: string,
  runners: Runners,
  warn: (id: string, error: unknown) => void,
): InjectedSinks<GoalSinks> {
  const publish = (id: string, run: string, goal: Goal): void => {
    try {
      const folder = isGoalId(id) ? new GoalFolder(home, id) : undefined;
      // An ending is published by `endGoal`, once the goal's processes are gone.
      if (folder?.isNamedRun(run) && goal.endedAt === null) runners.publish(folder, goal);
    } catch (error) {
      warn(id, error);
    }
  };
  return {
    folder: {
      // The workflow's next activity waits for the sink to return, so the write is put off until then.
      publish: { fn: (info, goal) => void setImmediate(publish, info.workflowId, info.firstExecutionRunId, goal) },
    },
  };
}
