import { endingDue } from './caps.js';
import { isHeld } from './clock.js';
import type { Ending, Goal } from './goal.js';

/** `poll` tries a wait's command once, or ends the wait. */
export type ActivityName = 'prepare' | 'work' | 'poll' | 'evaluate';

export type Move =
  | { kind: 'end'; ending: Ending }
  /** Until a time, or with null until a person acts. */
  | { kind: 'idle'; until: number | null }
  | { kind: 'perform'; activity: ActivityName };

export function nextMove(goal: Goal, now: number): Move {
  const ending = endingDue(goal, now);
  if (ending) return { kind: 'end', ending };
  // An activity that is under way is seen through to its report, whatever has happened meanwhile.
  if (goal.busy) return { kind: 'perform', activity: activityFor(goal) };
  if (isHeld(goal)) return { kind: 'idle', until: null };
  const dueAt = goal.sleep?.wakeAt ?? (activityFor(goal) === 'work' ? nextTurnAt(goal) : null);
  return dueAt !== null && dueAt > now
    ? { kind: 'idle', until: dueAt }
    : { kind: 'perform', activity: activityFor(goal) };
}

/** An activity asks this between its steps, so that it stops in time even while Temporal cannot be reached. */
export function mayContinue(goal: Goal, activity: ActivityName, now: number): boolean {
  return !endingDue(goal, now) && !isHeld(goal) && (activity === 'prepare' || goal.prepared === goal.revision);
}

/** The earliest start of the next turn. It counts from the last one's start, so missed turns are not made up. */
export function nextTurnAt(goal: Goal): number | null {
  if (goal.stage !== 'between_turns' || goal.turnStartedAt === null) return null;
  return goal.settings.everyMs === null ? goal.restUntil : goal.turnStartedAt + goal.settings.everyMs;
}

export function beginActivity(goal: Goal, activity: ActivityName, now: number): Goal {
  const begun = { ...goal, busy: true, sleep: activity === 'poll' ? goal.sleep : null };
  if (activity !== 'work' || goal.stage !== 'between_turns') return begun;
  return { ...begun, stage: 'work', turnStartedAt: now };
}

function activityFor({ prepared, revision, hasNewRemarks, sleep, stage }: Goal): ActivityName {
  if (prepared !== revision || hasNewRemarks) return 'prepare';
  if (sleep?.cause === 'wait') return 'poll';
  return stage === 'evaluate' ? 'evaluate' : 'work';
}
