import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../activities/util/user-error.js';
import { isOlder, thisBuild } from './build.js';
import { readCrashLoop } from './keeper.js';
import { launchSupervisor } from './launch.js';
import { logPath, type Part, pidOf } from './paths.js';
import { lastWords } from './log-file.js';
import { type Plan, readPlan } from './plan.js';
import { until } from './processes.js';
import { isServerReady } from './server.js';
import { readyWorkerBuild } from './worker-claim.js';

const START_TIMEOUT_MS = 60_000;

/** Whether a goal started now would run, on code no older than ours. */
export async function isReady(home: string): Promise<boolean> {
  const build = readyWorkerBuild(home);
  if (!build || isOlder(build, thisBuild()) || !pidOf(home, 'supervisor')) return false;
  return !readPlan(home)?.temporal || isServerReady(home);
}

/** Starts a supervisor, and waits for its stack. */
export async function launchAndWait(home: string, plan: Plan): Promise<void> {
  const launched = launchSupervisor(home, plan);
  await until(() => hasEnded(launched) || pidOf(home, 'supervisor') !== undefined, START_TIMEOUT_MS);
  if (!(await becomesReady(home))) throw failure(home, 'supervisor', 'ended');
}

/** False if the supervisor goes first. Throws once it is plain that a part will not come up, with what it last said. */
export async function becomesReady(home: string): Promise<boolean> {
  const deadline = performance.now() + START_TIMEOUT_MS;
  while (!(await isReady(home))) {
    for (const part of ['server', 'worker'] as const) {
      const loop = readCrashLoop(home, part);
      if (loop) throw failure(home, part, loop.ending, loop.logOffset);
    }
    if (!pidOf(home, 'supervisor')) return false;
    if (performance.now() > deadline) throw failure(home, await slowPart(home), 'was not ready after a minute');
    await sleep(15);
  }
  return true;
}

function hasEnded({ pid, exitCode, signalCode }: ChildProcess): boolean {
  return pid === undefined || exitCode !== null || signalCode !== null;
}

async function slowPart(home: string): Promise<Part> {
  return readPlan(home)?.temporal && !(await isServerReady(home)) ? 'server' : 'worker';
}

function failure(home: string, part: Part, ending: string, logOffset = 0): Error {
  const log = logPath(home, part);
  const name = part === 'server' ? 'Temporal server' : part;
  const words = lastWords(log, logOffset).replace(/^(?=.)/gm, '  ');
  const lines = [`The background processes did not start: the ${name} ${ending}.`, words, `The whole log is in ${log}`];
  return new UserError(lines.filter(Boolean).join('\n'));
}
