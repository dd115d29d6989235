// A stack that started by itself has the file `last-use`, whose modification time is when it was last needed. A stack
// without that file runs until `goal down`.
import { existsSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { GoalFolder } from '../../activities/store/goal-folder.js';
import { IdSet } from '../../activities/store/id-set.js';
import { attempt, inspect } from '../../activities/util/inspect.js';
import { tryLock } from '../../activities/util/lock.js';
import { lockPath, stackPath } from './paths.js';
import { servicePlanPath } from './plan.js';

const IDLE_MS = 3_600_000;
/** A longer gap between two looks means that the machine slept, or that its clock was changed. */
const MAX_GAP_MS = 10_000;

export function stopWhenIdle(home: string): void {
  writeFileSync(lastUsePath(home), '');
}

export function keepWhenIdle(home: string): void {
  rmSync(lastUsePath(home), { force: true });
}

/** Starts the idle hour again. It does nothing to a stack that the user asked for. */
export function recordUse(home: string, at = Date.now()): void {
  attempt(() => utimesSync(lastUsePath(home), new Date(at), new Date(at)));
}

/** Tells the supervisor, which asks about once a second, when its stack has been idle for an hour. */
export class IdleWatch {
  readonly #inbox: IdSet;
  readonly #active: IdSet;
  readonly #pruned: IdSet;
  #lookedAt = Date.now();

  constructor(private readonly home: string) {
    this.#inbox = new IdSet(home, 'inbox');
    this.#active = new IdSet(home, 'active');
    this.#pruned = new IdSet(home, 'pruned');
  }

  /**
   * If the stack should stop now, takes the control lock and gives the function that frees it. A command records its
   * use and then looks at that lock, so either the second look here sees the use, or the command waits for the stop.
   */
  lockIfIdle(now = Date.now()): (() => void) | undefined {
    const unlock = this.#isIdle(now) ? tryLock(lockPath(this.home, 'control')) : undefined;
    let isStillIdle = false;
    try {
      isStillIdle = unlock !== undefined && this.#isIdle(now);
    } finally {
      if (!isStillIdle) unlock?.();
    }
    return isStillIdle ? unlock : undefined;
  }

  #isIdle(now: number): boolean {
    const gap = now - this.#lookedAt;
    this.#lookedAt = now;
    const recorded = inspect(lastUsePath(this.home))?.mtimeMs;
    if (recorded === undefined) return false;

    // Only time awake counts. Otherwise a notifier that was running when the machine fell asleep would be killed.
    const skipped = gap < 0 || gap > MAX_GAP_MS ? gap : 0;
    const usedAt = this.#hasActiveGoal() ? now : Math.min(recorded + skipped, now);
    if (usedAt !== recorded) recordUse(this.home, usedAt);
    if (now - usedAt < IDLE_MS || existsSync(servicePlanPath(this.home))) return false;
    // Histories that are still being deleted get one more hour. The next worker deletes any that are left.
    return this.#pruned.ids().length === 0 || now - usedAt >= 2 * IDLE_MS;
  }

  /** The inbox is read first, since the worker moves goals from there to the active set. */
  #hasActiveGoal(): boolean {
    return [this.#inbox, this.#active].some((set) => set.ids().some((id) => new GoalFolder(this.home, id).isActive));
  }
}

function lastUsePath(home: string): string {
  return stackPath(home, 'last-use');
}
