import type { InjectedSinks } from '@temporalio/worker';
import { GoalFolder, isGoalId } from '../activities/home/goal-folder.js';
import type { Runners } from '../activities/session/runners.js';
import type { GoalSinks } from '../workflows/contract.js';

/** A sink adds nothing to the history, so the goal's folder can follow every change of state for free. */
export function createSinks(home: string, runners: Runners): InjectedSinks<GoalSinks> {
  return {
    folder: {
      publish: {
        fn({ workflowId, firstExecutionRunId }, goal) {
          const folder = isGoalId(workflowId) ? new GoalFolder(home, workflowId) : undefined;
          // Only `close` records an ending, once the journal has borne it out.
          if (folder?.readRun() === firstExecutionRunId && goal.endedAt === null) runners.publish(folder, goal);
        },
      },
    },
  };
}
