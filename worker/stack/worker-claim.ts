import { readJson, writeJson } from '../../activities/util/files.js';
import { tryLock } from '../../activities/util/lock.js';
import { processStamp } from '../../activities/util/process-stamp.js';
import { type Build, thisBuild } from './build.js';
import { lockPath, pidOf, stackPath } from './paths.js';
import { watchSupervisor } from './watch-supervisor.js';

interface Readiness {
  readonly pid: number;
  readonly stamp: string | undefined;
  readonly build: Build;
}

/**
 * Makes this process the home's one worker for as long as it lives; undefined if there is one already. From then on it
 * replaces a supervisor that dies, and gets a SIGTERM if its stack is gone.
 */
export function claimWorker(home: string): { ready(): void } | undefined {
  const readiness: Readiness = { pid: process.pid, stamp: processStamp(process.pid), build: thisBuild() };
  if (!tryLock(lockPath(home, 'worker'))) return undefined;
  watchSupervisor(home);
  return { ready: () => writeJson(readinessPath(home), readiness) };
}

/** The build of the worker, if one is alive and takes work. */
export function readyWorkerBuild(home: string): Build | undefined {
  const pid = pidOf(home, 'worker');
  const readiness = pid === undefined ? undefined : readReadiness(home);
  return readiness && readiness.pid === pid && readiness.stamp === processStamp(pid) ? readiness.build : undefined;
}

function readReadiness(home: string): Readiness | undefined {
  try {
    return readJson<Readiness>(readinessPath(home));
  } catch (error) {
    // A power cut can leave the file empty.
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function readinessPath(home: string): string {
  return stackPath(home, 'worker.json');
}
