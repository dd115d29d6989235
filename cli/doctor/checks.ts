import { existsSync, statfsSync } from 'node:fs';
import { CRASHES, readCrashes } from '../../activities/store/crashes.js';
import { errorMessage } from '../../activities/util/files.js';
import { findProgram } from '../../activities/util/programs.js';
import { type Location, otherHostsGoals } from '../goals/find.js';
import { goalFolders } from '../goals/workspace.js';
import type { Invocation } from '../invocation.js';
import { findTemporal } from '../../worker/stack/binaries.js';
import { readCrashLoop } from '../../worker/stack/keeper.js';
import { serviceInstalled } from '../../worker/stack/service.js';
import { describeStack } from '../../worker/stack/stack.js';
import { usesCluster } from '../../worker/stack/target.js';
import { some } from '../../workflows/words.js';
import { configPath, loadConfig } from '../settings/config.js';
import { fromVariables } from '../settings/parse.js';
import { checkModels } from './model.js';
import { note, ok, problem, type Result } from './result.js';
import { checkSandbox } from './sandbox.js';

export interface DoctorResult extends Result {
  name: string;
}

const MIN_FREE_BYTES = { problem: 100e6, note: 2e9 };

const CHECKS: Record<string, (invocation: Invocation) => Result | Promise<Result>> = {
  Node: node,
  git,
  Config: config,
  Temporal: temporal,
  Sandbox: checkSandbox,
  Model: checkModels,
  Worker: worker,
  Disk: disk,
  Reboot: reboot,
};

/** Looks at all that a goal needs. It leaves nothing running. */
export function runDoctorChecks(invocation: Invocation): Promise<DoctorResult[]> {
  return Promise.all(
    Object.entries(CHECKS).map(async ([name, look]) => {
      try {
        return { name, ...(await look(invocation)) };
      } catch (error) {
        return { name, ...problem(errorMessage(error)) };
      }
    }),
  );
}

function node(): Result {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  return major > 20 || (major === 20 && minor >= 19)
    ? ok(process.version)
    : problem(`${process.version} is too old.`, 'Install Node 20.19 or later.');
}

function git(): Result {
  const path = findProgram('git', process.env.PATH);
  return path
    ? ok(path)
    : problem('git is not on PATH.', 'Install it: `sudo apt-get install git`, or on a Mac `xcode-select --install`.');
}

async function config({ home, cwd }: Location): Promise<Result> {
  await loadConfig(home);
  fromVariables(process.env, cwd);
  const path = configPath(home);
  return ok(existsSync(path) ? path : `the defaults; a file would go at ${path}`);
}

async function temporal({ home }: Location): Promise<Result> {
  if (usesCluster(home, process.env)) {
    await otherHostsGoals(home);
    return ok(`the cluster at ${process.env.TEMPORAL_ADDRESS ?? describeStack(home).address} answers`);
  }
  const path = findTemporal(home, process.env);
  return path ? ok(path) : note('It is not installed yet.', '`goal up` installs it, as does the first `goal start`.');
}

function worker({ home }: Location): Result {
  const { workerPid, logs } = describeStack(home);
  const active = goalFolders(home).filter((folder) => folder.isActive);
  const suspects = active.flatMap((folder) => ((readCrashes(folder)?.count ?? 0) >= CRASHES.suspect ? folder.id : []));
  if (suspects.length > 0) {
    return problem(
      `It keeps dying, perhaps because of ${some(suspects, 5)}.`,
      `A goal that causes this is soon blocked. See the logs in ${logs}.`,
    );
  }
  const loop = readCrashLoop(home, 'server') ?? readCrashLoop(home, 'worker');
  if (loop) return problem(`A background process keeps failing to start: it ${loop.ending}.`, '`goal up` shows why.');
  if (workerPid) return ok(`running, as process ${workerPid}; its log is in ${logs}`);
  return active.length > 0
    ? note('It is not running, so no goal makes progress.', '`goal up` starts it.')
    : ok('not running; it starts when a goal needs it');
}

function disk({ home }: Location): Result {
  const { bavail, bsize } = statfsSync(home);
  const free = bavail * bsize;
  const detail = `${(free / 1e9).toFixed(1)} GB free at ${home}`;
  const fix = 'Free some space; `goal prune` helps.';
  if (free < MIN_FREE_BYTES.problem) return problem(`${detail}.`, fix);
  return free < MIN_FREE_BYTES.note ? note(`${detail}.`, fix) : ok(detail);
}

function reboot({ home }: Location): Result {
  if (serviceInstalled(home, process.env)) return ok('goals go on by themselves');
  return note('After a reboot, goals wait for `goal up`.', '`goal service install` makes that automatic.');
}
