import { errorMessage } from '../../activities/util/files.js';
import { Keeper } from './keeper.js';
import { launchWorker } from './launch.js';
import { logPath, pidOf } from './paths.js';
import { note, rotateIfFull } from './log-file.js';
import type { Plan } from './plan.js';
import { WATCH_MS } from './processes.js';
import { finishDatabase, isServerReady, startServer } from './server.js';

const STOP_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

/**
 * Keeps the server and the worker alive until it is told to stop or the home is deleted, and then stops them. In the
 * foreground, the worker's end is the stack's too, and gives the exit code. The caller holds the supervisor's lock.
 */
export async function supervise(home: string, plan: Plan): Promise<number> {
  const { temporal, env } = plan;
  let endPause: (() => void) | undefined;
  const wake = (): void => endPause?.();
  const server = temporal ? new Keeper(home, 'server', () => startServer(home, temporal, env), wake) : undefined;
  const worker = new Keeper(home, 'worker', () => launchWorker(home, plan), wake);

  async function restartDeadParts(): Promise<void> {
    await server?.revive();
    if (temporal) await finishDatabase(home, temporal, env);
    if (!worker.isRunning() && (!server || (await isServerReady(home)))) await worker.revive();
    rotateIfFull(logPath(home, 'server'));
  }

  let stopping = false;
  const stop = (): void => {
    stopping = true;
    wake();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  const isOver = (): boolean =>
    stopping || pidOf(home, 'supervisor') !== process.pid || (plan.foreground && worker.exitCode !== undefined);

  while (!isOver()) {
    await restartDeadParts().catch((error) => note(home, errorMessage(error)));
    const isStarting = !worker.isRunning() && !worker.isCrashing && !server?.isCrashing;
    await new Promise<void>((resolve) => {
      endPause = resolve;
      setTimeout(resolve, isStarting ? 25 : WATCH_MS);
    });
  }

  const exitCode = plan.foreground && !stopping ? (worker.exitCode ?? 0) : 0;
  await worker.stop();
  await server?.stop();
  for (const signal of STOP_SIGNALS) process.off(signal, stop);
  return exitCode;
}
