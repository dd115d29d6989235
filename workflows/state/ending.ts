import type { Ending, Goal } from './goal.js';
import { settle } from './queue.js';

export const CLEARED: Ending = { state: 'cleared', reason: 'Cleared by the user.' };
export const TERMINATED: Ending = { state: 'cleared', reason: 'Its workflow was terminated or deleted in Temporal.' };
export const REPLACED: Ending = { state: 'replaced', reason: 'A new goal was started in this workspace.' };

/** Whether someone stopped the goal from outside. Any other ending is the workflow's own decision. */
export const isByUser = ({ state }: Ending): boolean => state === 'cleared' || state === 'replaced';

export function ended(goal: Goal, ending: Ending, now: number): Goal {
  const still = { busy: false, paused: false, blocked: null, pending: null, sleep: null, stranded: null };
  return settle({ ...goal, ...still, ending, endedAt: now }, now);
}
