import { existsSync, statfsSync } from 'node:fs';
import { homedir } from 'node:os';
import { classify } from '../../activities/model/faults.js';
import { createClient, createCloudClient } from '../../activities/model/provider.js';
import { NO_BUBBLEWRAP, probeSandbox } from '../../activities/sandbox/shell/probe.js';
import { errorMessage, isWithin } from '../../activities/util/files.js';
import { proxyFor } from '../../activities/util/network/proxy.js';
import { findProgram } from '../../activities/util/programs.js';
import { type Location, otherHostsGoals } from '../goals/find.js';
import { findTemporal } from '../../worker/stack/binaries.js';
import { serviceInstalled } from '../../worker/stack/service.js';
import { describeStack } from '../../worker/stack/stack.js';
import { usesCluster } from '../../worker/stack/target.js';
import { currentCaller } from '../settings/caller.js';
import { pinnedModels } from '../settings/clouds.js';
import { configPath, loadConfig } from '../settings/config.js';
import { fromDefaults, fromVariables, merge } from '../settings/parse.js';
import { checkCloud } from './doctor-cloud.js';

export interface DoctorResult {
  name: string;
  /** A `note` does not keep a goal from starting. */
  status: 'ok' | 'note' | 'problem';
  detail: string;
  /** How to fix it. The name is part of `doctor --json`. */
  mend: string | null;
}

type Result = Omit<DoctorResult, 'name'>;

const MIN_FREE_BYTES = { problem: 100e6, note: 2e9 };
const MODEL_MS = 10_000;

const ok = (detail: string): Result => ({ status: 'ok', detail, mend: null });
const note = (detail: string, mend: string): Result => ({ status: 'note', detail, mend });
const problem = (detail: string, mend: string | null = null): Result => ({ status: 'problem', detail, mend });

const CHECKS: Record<string, (place: Location) => Result | Promise<Result>> = {
  Node: node,
  git,
  Config: config,
  Temporal: temporal,
  Sandbox: sandbox,
  Model: model,
  Worker: worker,
  Disk: disk,
  Reboot: reboot,
};

/** Looks at all that a goal needs. It starts and installs nothing. */
export function runDoctorChecks(place: Location): Promise<DoctorResult[]> {
  return Promise.all(
    Object.entries(CHECKS).map(async ([name, look]) => {
      try {
        return { name, ...(await look(place)) };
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
  return path ? ok(path) : problem('git is not on PATH.', 'Install it.');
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

async function sandbox({ home }: Location): Promise<Result> {
  const obstacle = await probeSandbox(home, process.env);
  if (!obstacle) return ok('commands can be confined');
  const canInstall =
    obstacle === NO_BUBBLEWRAP && ['micromamba', 'mamba', 'conda'].some((name) => findProgram(name, process.env.PATH));
  return canInstall
    ? note('bwrap is not installed yet.', 'The first `goal start` installs it.')
    : problem(obstacle, 'Or start goals with --no-sandbox.');
}

async function model({ home, cwd }: Location): Promise<Result> {
  const caller = await currentCaller();
  const values = merge(
    fromDefaults(),
    pinnedModels(caller.env),
    (await loadConfig(home).catch(() => undefined))?.values ?? {},
    fromVariables(process.env, cwd),
  );
  const names = [values.model ?? '', values.evaluatorModel ?? '', ...(values.auditModel ? [values.auditModel] : [])];
  // The user's home is never a workspace, and their logins and programs there are trusted.
  const cloudClient = createCloudClient(caller, isWithin(cwd, homedir()) ? home : cwd);
  if (cloudClient) return checkCloud(cloudClient, names);
  const client = createClient(caller);
  for (const name of names) {
    try {
      await client.models.retrieve(name, {}, { timeout: MODEL_MS });
    } catch (error) {
      const { status } = error as { status?: number };
      if (status === 404 && process.env.ANTHROPIC_BASE_URL)
        return note(
          `The server answers, but does not list ${name}.`,
          'Many gateways list no models; otherwise check the name.',
        );
      if (status === 401) return problem('The API key was rejected.', 'Set a working ANTHROPIC_API_KEY.');
      if (status === 403 || status === 404)
        return problem(`This account cannot use ${name}.`, 'Choose another with --model or --evaluator-model.');
      const fault = classify(error, 'work', name);
      if (fault.kind === 'unreachable') return problem(`No connection: ${fault.why}.`, `${fault.fix}.`);
      if (fault.kind === 'lasting') return problem(fault.why);
      return problem(`${client.baseURL} gave no answer: ${fault.why}.`, 'Check the network and ANTHROPIC_BASE_URL.');
    }
  }
  const url = new URL(client.baseURL);
  const proxy = proxyFor(url, process.env);
  return ok(`the key works, for ${names.join(' and ')}, at ${url.host}${proxy ? `, through the proxy ${proxy.origin}` : ''}`);
}

function worker({ home }: Location): Result {
  const { workerPid, logs } = describeStack(home);
  return workerPid
    ? ok(`running, as process ${workerPid}; its log is in ${logs}`)
    : note('It is not running.', '`goal start` or `goal up` starts it.');
}

function disk({ home }: Location): Result {
  const { bavail, bsize } = statfsSync(home);
  const free = bavail * bsize;
  const detail = `${(free / 1e9).toFixed(1)} GB free at ${home}`;
  const mend = 'Free some space; `goal prune` helps.';
  if (free < MIN_FREE_BYTES.problem) return problem(`${detail}.`, mend);
  return free < MIN_FREE_BYTES.note ? note(`${detail}.`, mend) : ok(detail);
}

function reboot({ home }: Location): Result {
  if (serviceInstalled(home, process.env)) return ok('goals go on by themselves');
  return note('After a reboot, goals wait for `goal up`.', '`goal service install` starts them by itself.');
}
