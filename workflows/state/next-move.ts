import { endingDue } from './caps.js';
import { isHeld } from './clock.js';
import type { Ending, Goal } from './goal.js';

/** `admit` asks whether a queued goal may go. `poll` tries a wait's command once, or ends the wait. */
export type ActivityName = 'admit' | 'prepare' | 'work' | 'poll' | 'evaluate';

export type Move =
  | { kind: 'end'; ending: Ending }
  /** Until a time, or with null until a person acts. */
  | { kind: 'idle'; until: number | null }
  | { kind: 'wait_in_queue' }
  | { kind: 'perform'; activity: ActivityName };

export function nextMove(goal: Goal, now: number): Move {
  const ending = endingDue(goal, now);
  if (ending) return { kind: 'end', ending };
  // An activity that is under way is seen through to its report, whatever has happened meanwhile.
  if (goal.busy) return { kind: 'perform', activity: activityFor(goal) };
  if (isHeld(goal)) return { kind: 'idle', until: null };
  if (goal.queued) return { kind: 'wait_in_queue' };
  const dueAt = goal.sleep?.wakeAt ?? (activityFor(goal) === 'work' ? nextTurnAt(goal) : null);
  return dueAt !== null && dueAt > now
    ? { kind: 'idle', until: dueAt }
    : { kind: 'perform', activity: activityFor(goal) };
}

/** An activity asks this between its steps, so that it stops in time even while Temporal cannot be reached. */
export function mayContinue(goal: Goal, activity: ActivityName, now: number): boolean {
  const isPrepared = activity === 'prepare' || goal.prepared === goal.revision;
  return !endingDue(goal, now) && !isHeld(goal) && !goal.queued && isPrepared;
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

function activityFor({ queued, prepared, revision, hasNewRemarks, sleep, stage }: Goal): ActivityName {
  if (queued) return 'admit';
  if (prepared !== revision || hasNewRemarks) return 'prepare';
  if (sleep?.cause === 'wait') return 'poll';
  return stage === 'evaluate' ? 'evaluate' : 'work';
}
