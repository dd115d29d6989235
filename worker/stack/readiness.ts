import type { ChildProcess } from 'node:child_process';
import { UserError } from '../../activities/system/user-error.js';
import { isOlder, thisBuild } from './build.js';
import { readCrashLoop } from './keeper.js';
import { logPath, type Part, pidOf } from './layout.js';
import { lastWords } from './log-file.js';
import { readPlan } from './plan.js';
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

/** Throws as soon as it is plain that the stack will not come up, with what the part at fault last said. */
export async function waitUntilReady(home: string, launched?: ChildProcess): Promise<void> {
  const settled = await until(async () => {
    if (await isReady(home)) return true;
    for (const part of ['server', 'worker'] as const) {
      const loop = readCrashLoop(home, part);
      if (loop) throw failure(home, part, loop.ending, loop.logOffset);
    }
    if (launched?.exitCode) throw failure(home, 'supervisor', `exited with code ${launched.exitCode}`);
    return false;
  }, START_TIMEOUT_MS);
  if (!settled) throw failure(home, await slowPart(home), `was not ready after ${START_TIMEOUT_MS / 1000} seconds`);
}

async function slowPart(home: string): Promise<Part> {
  if (!pidOf(home, 'supervisor')) return 'supervisor';
  return readPlan(home)?.temporal && !(await isServerReady(home)) ? 'server' : 'worker';
}

function failure(home: string, part: Part, ending: string, logOffset = 0): Error {
  const log = logPath(home, part);
  const name = part === 'server' ? 'Temporal server' : part;
  const words = lastWords(log, logOffset).replace(/^(?=.)/gm, '  ');
  const lines = [`The stack did not start: the ${name} ${ending}.`, words, `The whole log is in ${log}`];
  return new UserError(lines.filter(Boolean).join('\n'));
}
