import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../activities/util/files.js';
import { processStamp } from '../../activities/util/process-stamp.js';
import type { Part } from './paths.js';

/** How often to look whether a process is still there. Without /proc, each look costs a run of `ps`. */
export const WATCH_MS = process.platform === 'linux' ? 250 : 1000;

// The worker lets running commands finish for some seconds. The server loses nothing when it is killed.
const GRACE_MS: Record<Part, number> = { worker: 10_000, server: 200, supervisor: 15_000 };

/** A process, which need not be our child. It is never confused with a later one that has the same pid. */
export interface Running {
  readonly pid: number;
  isAlive(): boolean;
  signal(name: NodeJS.Signals): void;
  /** Asks it to end, insists after a while, and returns once it is gone. */
  stop(): Promise<void>;
}

export function track(part: Part, pid: number): Running {
  const stamp = processStamp(pid);
  const isAlive = (): boolean => stamp !== undefined && processStamp(pid) === stamp;
  const signal = (name: NodeJS.Signals): void => {
    try {
      // The server leads a group, since its binary may be a wrapper script.
      if (isAlive()) process.kill(part === 'server' ? -pid : pid, name);
    } catch (error) {
      if (errorCode(error) !== 'ESRCH') throw error;
    }
  };
  const stop = async (): Promise<void> => {
    signal('SIGTERM');
    signal('SIGCONT');
    if (await until(() => !isAlive(), GRACE_MS[part])) return;
    signal('SIGKILL');
    if (!(await until(() => !isAlive(), 10_000))) throw new Error(`The ${part} (pid ${pid}) cannot be killed.`);
  };
  return { pid, isAlive, signal, stop };
}

/** Whether the condition came true in time. */
export async function until(condition: () => boolean | Promise<boolean>, timeoutMs: number): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!(await condition())) {
    if (performance.now() > deadline) return false;
    await sleep(15);
  }
  return true;
}
