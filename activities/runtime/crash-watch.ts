// A goal that crashes the worker would do so again at each restart, and end the other goals' commands each time. Every
// goal that was running looks the same afterwards, so the suspects then run one at a time.
import { once } from 'node:events';
import type { Outcome } from '../../workflows/state/after-report.js';
import { CRASHES, readCrashes, writeCrashes } from '../store/crashes.js';
import type { GoalFolder } from '../store/goal-folder.js';

/** A suspect is cleared once it has run this many times as long as it took the last worker to die. */
const MARGIN = 2;

/** Settles when the last suspect in line has been cleared. */
let line: Promise<unknown> = Promise.resolve();

/** Follows one goal from its first step in this worker until it gets somewhere. */
export class CrashWatch {
  private state: 'new' | 'watched' | 'cleared' = 'new';
  private endTurn: (() => void) | undefined;

  constructor(private readonly folder: GoalFolder) {}

  /** Resolves when the goal may run, or with the reason why it must not. */
  async admit(signal: AbortSignal): Promise<Outcome | undefined> {
    if (this.state !== 'new') return undefined;
    const { folder } = this;
    const stored = readCrashes(folder) ?? { count: 0, lastedMs: 0 };
    const { count, lastedMs } = stored.runningSince
      ? { count: stored.count + 1, lastedMs: Date.now() - stored.runningSince }
      : stored;
    if (count >= CRASHES.blocked) {
      writeCrashes(folder, undefined);
      const reason = `The worker died ${count} times in a row while it ran this goal's next step, so the goal is blocked to protect the other goals. The worker's log may say why, and \`goal doctor\` names its folder. \`goal resume\` tries again, and \`goal say\` can steer it past that step.`;
      return { kind: 'blocked', reason };
    }
    this.state = 'watched';
    if (count >= CRASHES.suspect) {
      writeCrashes(folder, { count, lastedMs });
      await this.takeTurn(signal);
      setTimeout(() => this.clear(), Math.min(MARGIN * lastedMs, 2 ** 31 - 1)).unref();
    }
    writeCrashes(folder, { count, lastedMs, runningSince: Date.now() });
    return undefined;
  }

  /** The goal has finished a step, or is being stopped in good order. */
  clear(): void {
    if (this.state !== 'watched') return;
    this.state = 'cleared';
    writeCrashes(this.folder, undefined);
    this.endTurn?.();
  }

  private async takeTurn(signal: AbortSignal): Promise<void> {
    const ahead = line;
    line = Promise.all([ahead, new Promise<void>((resolve) => (this.endTurn = resolve))]);
    await Promise.race([ahead, once(signal, 'abort')]);
    signal.throwIfAborted();
  }
}
