import { errorMessage } from '../../activities/util/files.js';
import { lockHolder } from '../../activities/util/lock.js';
import { launchSupervisor } from './launch.js';
import { lockPath, pidOf } from './paths.js';
import { note } from './log-file.js';
import { readPlan } from './plan.js';
import { type Running, track, WATCH_MS } from './processes.js';

const RELAUNCH_INTERVAL_MS = 2000;

/** The supervisor restarts the worker, and the worker restarts the supervisor. */
export function watchSupervisor(home: string): void {
  let server: Running | undefined;
  let launchedAt = Number.NEGATIVE_INFINITY;
  const timer = setInterval(() => {
    try {
      look();
    } catch (error) {
      note(home, `The worker could not look after the supervisor: ${errorMessage(error)}`);
    }
  }, WATCH_MS).unref();

  function look(): void {
    if (pidOf(home, 'worker') !== process.pid) return leave();
    if (!server?.isAlive()) server = findServer(home);
    if (pidOf(home, 'supervisor') ?? lockHolder(lockPath(home, 'control'))) return;

    const plan = readPlan(home);
    if (!plan || plan.foreground) return leave();
    if (performance.now() - launchedAt < RELAUNCH_INTERVAL_MS) return;
    launchedAt = performance.now();
    launchSupervisor(home, plan);
  }

  /** With the home deleted, or `goal worker` killed, there may be nobody else left to stop the server. */
  function leave(): void {
    clearInterval(timer);
    process.once('exit', () => {
      const isAdopted = pidOf(home, 'supervisor') && pidOf(home, 'server') === server?.pid;
      if (!isAdopted) server?.signal('SIGKILL');
    });
    process.kill(process.pid, 'SIGTERM');
  }
}

function findServer(home: string): Running | undefined {
  const pid = pidOf(home, 'server');
  return pid ? track('server', pid) : undefined;
}
