import { ActivityCancellationType, proxyActivities, proxyLocalActivities, rootCause } from '@temporalio/workflow';
import type { Activities, Answer, Caller, LocalActivities, Report } from './contract.js';
import type { Goal } from './goal.js';
import { activitySummary } from './summaries.js';
import { oneLine } from './words.js';

export const local = proxyLocalActivities<LocalActivities>({
  startToCloseTimeout: '1 minute',
  retry: { initialInterval: '200 ms', maximumInterval: '5 seconds' },
});

const activities = proxyActivities<Activities>({
  // The time cap bounds a turn, and the heartbeat finds a dead one.
  startToCloseTimeout: '365 days',
  heartbeatTimeout: '10 seconds',
  retry: { initialInterval: '100 ms', maximumInterval: '2 seconds' },
  // Only so that Temporal does not retry it. Cancellation travels with heartbeats, which is slow, so `close` stops it.
  cancellationType: ActivityCancellationType.TRY_CANCEL,
});

/** `forged` when the activity was completed by someone else who reached Temporal. */
export type Result = { report: Report } | { failure: string } | { forged: true };

/** Runs an activity under a name that reads well on the web UI's timeline. It never rejects. */
export async function dispatch(activity: keyof Activities, goal: Goal, caller: Caller): Promise<Result> {
  const lastChance = goal.strikes > 0 && goal.strikes + 1 === goal.brief.caps.stall;
  const task = { ...caller, move: goal.moves, turn: goal.turns + 1, revision: goal.brief.revision, lastChance };
  const summary = activitySummary(activity, goal);
  try {
    // What lacks the worker's seal arrives as null.
    const answer: Partial<Answer> | null = await activities[activity].executeWithOptions({ summary }, [task]);
    const isOurs = answer?.task?.run === task.run && answer.task.move === task.move;
    return isOurs && answer.report ? { report: answer.report } : { forged: true };
  } catch (error) {
    return { failure: `Temporal failed the activity: ${oneLine(rootCause(error) ?? 'no cause given', 300)}` };
  }
}
