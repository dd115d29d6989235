import type { Goal } from './goal.js';

export function elapsedMs({ clock }: Goal, now: number): number {
  return clock.bankedMs + (clock.runningSince === null ? 0 : Math.max(0, now - clock.runningSince));
}

/** When the time cap falls; null without one, or while the clock is stopped. */
export function timeCapAt({ clock, brief }: Goal): number | null {
  if (brief.caps.timeMs === null || clock.runningSince === null) return null;
  return clock.runningSince + brief.caps.timeMs - clock.bankedMs;
}

export function addTime(goal: Goal, ms: number): Goal {
  return { ...goal, clock: { ...goal.clock, bankedMs: goal.clock.bankedMs + ms } };
}

export function isHeld(goal: Goal): boolean {
  return goal.paused || goal.pending !== null || goal.blocked !== null;
}

/** Starts or stops the clock to match the rest of the goal: it stands still while a person is needed. */
export function settleClock(goal: Goal, now: number): Goal {
  const shouldRun = !isHeld(goal) && goal.ending === null;
  if (shouldRun === (goal.clock.runningSince !== null)) return goal;
  const bankedMs = elapsedMs(goal, now);
  if (!shouldRun) return { ...goal, clock: { bankedMs, runningSince: null, stoppedAt: now } };
  // A grant can be older than the hold that it lifts, and that stretch is already banked.
  return { ...goal, clock: { bankedMs, runningSince: Math.max(now, goal.clock.stoppedAt ?? now) } };
}
