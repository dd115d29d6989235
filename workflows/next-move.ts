import { capReached } from './caps.js';
import { isHeld } from './clock.js';
import type { Activities } from './contract.js';
import type { Ending, Goal } from './goal.js';

export type Move =
  | { kind: 'end'; ending: Ending }
  /** Until a time, or with null until a person acts. */
  | { kind: 'idle'; until: number | null }
  | { kind: 'perform'; activity: keyof Activities };

export function nextMove(goal: Goal, now: number): Move {
  const ending = goal.ending ?? capReached(goal, now);
  if (ending) return { kind: 'end', ending };
  if (isHeld(goal)) return { kind: 'idle', until: null };
  if (goal.sleep && goal.sleep.wakeAt > now) return { kind: 'idle', until: goal.sleep.wakeAt };
  if (goal.prepared !== goal.brief.revision) return { kind: 'perform', activity: 'prepare' };
  if (goal.sleep?.cause === 'wait') return { kind: 'perform', activity: 'poll' };
  if (goal.stage === 'evaluate') return { kind: 'perform', activity: 'evaluate' };
  const turnAt = nextTurnAt(goal);
  return turnAt !== null && turnAt > now ? { kind: 'idle', until: turnAt } : { kind: 'perform', activity: 'work' };
}

/** The earliest start of the next turn. It counts from the last one's start, so missed beats are not made up. */
export function nextTurnAt(goal: Goal): number | null {
  if (goal.stage !== 'between_turns' || goal.turnStartedAt === null) return null;
  return goal.brief.everyMs === null ? goal.restUntil : goal.turnStartedAt + goal.brief.everyMs;
}

export function beginActivity(goal: Goal, activity: keyof Activities, now: number): Goal {
  const begun = { ...goal, busy: true, sleep: activity === 'poll' ? goal.sleep : null };
  if (activity !== 'work' || goal.stage !== 'between_turns') return begun;
  return { ...begun, stage: 'work', turnStartedAt: now };
}
