import type { Goal } from './goal.js';

export function elapsedMs({ clock }: Goal, now: number): number {
  return clock.bankedMs + (clock.runningSince === null ? 0 : Math.max(0, now - clock.runningSince));
}

/** When the time cap falls; null without one, or while the clock is stopped. */
export function timeCapAt({ clock, settings }: Goal): number | null {
  if (settings.caps.timeMs === null || clock.runningSince === null) return null;
  return clock.runningSince + settings.caps.timeMs - clock.bankedMs;
}

export function isHeld(goal: Goal): boolean {
  return goal.paused || goal.pending !== null || goal.blocked !== null;
}

/**
 * Leaves out the time that the machine slept or the stack was down. `downtimeMs` is the home's running total of that.
 * Every event that can start or stop the clock carries the total at its own time, so it does not matter how late or how
 * often this is applied.
 */
export function afterDowntime(goal: Goal, downtimeMs = 0): Goal {
  const { clock } = goal;
  if (downtimeMs <= clock.downtimeMs) return goal;
  const runningSince = clock.runningSince === null ? null : clock.runningSince + downtimeMs - clock.downtimeMs;
  return { ...goal, clock: { ...clock, runningSince, downtimeMs } };
}

/** Starts or stops the clock to match the rest of the goal: it stands still in a queue, and while a person is needed. */
export function settleClock(goal: Goal, at: number): Goal {
  const settledAt = Math.max(at, goal.clock.settledAt);
  const shouldRun = !isHeld(goal) && !goal.queued && goal.ending === null;
  if (shouldRun === (goal.clock.runningSince !== null)) return { ...goal, clock: { ...goal.clock, settledAt } };
  const runningSince = shouldRun ? settledAt : null;
  return { ...goal, clock: { ...goal.clock, bankedMs: elapsedMs(goal, settledAt), runningSince, settledAt } };
}
