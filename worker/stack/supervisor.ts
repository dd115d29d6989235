import { errorMessage } from '../../activities/util/files.js';
import { FreezeWatch } from './freeze.js';
import { IdleWatch } from './idle.js';
import { Keeper } from './keeper.js';
import { launchWorker } from './launch.js';
import { logPath, pidOf } from './paths.js';
import { note, rotateIfFull } from './log-file.js';
import type { Plan } from './plan.js';
import { WATCH_MS } from './processes.js';
import { finishDatabase, isServerReady, startServer } from './server.js';
import { UninstallWatch } from './uninstall.js';

const STOP_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;
const LOOK_MS = 1000;

/**
 * Keeps the server and the worker alive until it is told to stop, the home is deleted, `goal` is uninstalled or the
 * stack has been idle for an hour, and then stops them. In the foreground, the worker's end is the stack's too, and
 * gives the exit code. The caller holds the supervisor's lock.
 */
export async function supervise(home: string, plan: Plan): Promise<number> {
  const { temporal, env } = plan;
  let endPause: (() => void) | undefined;
  const wake = (): void => endPause?.();
  const server = temporal ? new Keeper(home, 'server', () => startServer(home, temporal, env), wake) : undefined;
  const worker = new Keeper(home, 'worker', () => launchWorker(home, plan), wake);

  const uninstall = new UninstallWatch();

  async function restartDeadParts(): Promise<void> {
    const program = uninstall.look();
    if (program === 'uninstalled') {
      note(home, 'Stopping the stack, since goal has been uninstalled or moved');
      stop();
    }
    if (program !== 'installed') return worker.isRunning() ? worker.stop() : undefined;
    await server?.revive();
    if (temporal) await finishDatabase(home, temporal, env);
    if (!worker.isRunning() && (!server || (await isServerReady(home)))) await worker.revive();
  }

  const freeze = new FreezeWatch(home);
  const idle = plan.foreground ? undefined : new IdleWatch(home);
  let unlockControl: (() => void) | undefined;
  let nextLookAt = 0;

  function lookAround(): void {
    if (performance.now() < nextLookAt) return;
    nextLookAt = performance.now() + LOOK_MS;
    rotateIfFull(logPath(home, 'server'));
    freeze.killIfFrozen();
    unlockControl = idle?.lockIfIdle();
    if (!unlockControl) return;
    // The plan is kept, so that a home on a cluster stays on it.
    note(home, 'Stopping the stack, which has not been needed for an hour');
    stop();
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
    await restartDeadParts()
      .finally(lookAround)
      .catch((error) => note(home, errorMessage(error)));
    const isStarting = !worker.isRunning() && !worker.isCrashing && !server?.isCrashing;
    await new Promise<void>((resolve) => {
      endPause = resolve;
      setTimeout(resolve, isStarting ? 25 : WATCH_MS);
    });
  }

  const exitCode = plan.foreground && !stopping ? (worker.exitCode ?? 0) : 0;
  await worker.stop();
  await server?.stop();
  unlockControl?.();
  for (const signal of STOP_SIGNALS) process.off(signal, stop);
  return exitCode;
}
