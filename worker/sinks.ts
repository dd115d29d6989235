import type { InjectedSinks } from '@temporalio/worker';
import { GoalFolder, isGoalId } from '../activities/store/goal-folder.js';
import type { Runners } from '../activities/runtime/runners.js';
import type { GoalSinks } from '../workflows/contract.js';

/** A sink adds nothing to the history, so the goal's folder can follow every change of state for free. */
export function createSinks(home: string, runners: Runners): InjectedSinks<GoalSinks> {
  return {
    folder: {
      publish: {
        fn({ workflowId, firstExecutionRunId }, goal) {
          const folder = isGoalId(workflowId) ? new GoalFolder(home, workflowId) : undefined;
          // An ending is published by `endGoal`, once the goal's processes are gone.
          if (folder?.isNamedRun(firstExecutionRunId) && goal.endedAt === null) runners.publish(folder, goal);
        },
      },
    },
  };
}
