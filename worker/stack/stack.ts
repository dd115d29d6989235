import { lockHolder, tryLock, withLock } from '../../activities/util/lock.js';
import { UserError } from '../../activities/util/user-error.js';
import type { StackOptions } from './binaries.js';
import { isOlder, thisBuild } from './build.js';
import { settingsIn } from './cluster-settings.js';
import { keepWhenIdle, recordUse, stopWhenIdle } from './idle.js';
import { forgetCrashLoop, readCrashLoop } from './keeper.js';
import { lockPath, logFolder, makeFolders, type Part, pidOf } from './paths.js';
import { makePlan } from './make-plan.js';
import { type Plan, readPlan, removePlan, writePlan } from './plan.js';
import { localAddress } from './ports.js';
import { track } from './processes.js';
import { becomesReady, isReady, launchAndWait } from './readiness.js';
import { supervise } from './supervisor.js';
import { assertSameServer, uiUrlFor } from './target.js';
import { readyWorkerBuild } from './worker-claim.js';

interface StackDescription {
  readonly supervisorPid: number | null;
  readonly serverPid: number | null;
  readonly workerPid: number | null;
  readonly address: string;
  readonly uiUrl: string | null;
  /** The folder of the logs. */
  readonly logs: string;
}

/**
 * Returns once a worker of this build, or of a newer one, takes work. A stack that this starts stops again when it has
 * been idle for an hour. With `stays`, it does not, whoever started it.
 */
export async function ensureStack(home: string, options: StackOptions, { stays = false } = {}): Promise<void> {
  const claim = stays ? keepWhenIdle : recordUse;
  const isUp = async (): Promise<boolean> => {
    const ready = await isReady(home);
    await assertSameServer(home, options.env);
    return ready;
  };
  claim(home);
  // A supervisor that holds the control lock may have decided to stop before it could see the claim.
  if (!lockHolder(lockPath(home, 'control')) && (await isUp())) return;

  await withControlLock(home, async () => {
    claim(home);
    if (await isUp()) return;
    const outdated = isOutdated(home);
    const startAfresh = outdated || isCrashing(home);
    if (!startAfresh && (await becomesReady(home))) return;

    const plan = await makePlan(home, options);
    if (outdated) options.say('Replacing the worker, which is older than this command. Running goals carry on.');
    const wasForeground = readPlan(home)?.foreground;
    // A stack that takes over from a running one stays, or stops when idle, as that one would have.
    const takesOver = !wasForeground && isRunning(home);
    if (startAfresh || wasForeground) await stopParts(home);
    makeFolders(home);
    if (!stays && !takesOver) stopWhenIdle(home);
    await start(home, plan);
  });
}

/** Goals are kept. Tells whether anything was running. */
export function stopStack(home: string): Promise<boolean> {
  return withControlLock(home, () => {
    removePlan(home);
    return stopParts(home);
  });
}

export function describeStack(home: string): StackDescription {
  const cluster = settingsIn(readPlan(home)?.env ?? {});
  const profile = `Temporal profile ${cluster?.TEMPORAL_PROFILE ?? 'default'}`;
  return {
    supervisorPid: pidOf(home, 'supervisor') ?? null,
    serverPid: pidOf(home, 'server') ?? null,
    workerPid: workerPid(home),
    address: cluster ? (cluster.TEMPORAL_ADDRESS ?? profile) : localAddress(home),
    uiUrl: uiUrlFor(home, cluster) ?? null,
    logs: logFolder(home),
  };
}

export function workerPid(home: string): number | null {
  return pidOf(home, 'worker') ?? null;
}

/** This process stands in for the supervisor, until a signal or the worker's end. Gives the exit code. */
export async function runWorkerInForeground(home: string, options: StackOptions): Promise<number> {
  const { plan, unlock } = await withControlLock(home, async () => {
    if (isRunning(home)) throw alreadyRunning(home);
    const plan = { ...(await makePlan(home, options)), foreground: true };
    await stopParts(home);
    const unlock = tryLock(lockPath(home, 'supervisor'));
    if (!unlock) throw alreadyRunning(home);
    makeFolders(home);
    writePlan(home, plan);
    return { plan, unlock };
  });
  try {
    return await supervise(home, plan);
  } finally {
    removePlan(home);
    unlock();
  }
}

function withControlLock<T>(home: string, work: () => Promise<T>): Promise<T> {
  return withLock(lockPath(home, 'control'), work, 'start or stop the background processes');
}

async function start(home: string, plan: Plan): Promise<void> {
  const hadWorker = pidOf(home, 'worker') !== undefined;
  const earlier = readPlan(home);
  writePlan(home, plan);
  try {
    await launchAndWait(home, plan);
  } catch (error) {
    if (!hadWorker) await stopParts(home);
    // A home that was on a cluster stays on it. Settings that never worked are not kept.
    if (earlier) writePlan(home, earlier);
    else removePlan(home);
    throw error;
  }
}

/** The caller holds the control lock, which keeps the worker from bringing the supervisor back. */
async function stopParts(home: string): Promise<boolean> {
  let stoppedAny = false;
  for (const part of ['supervisor', 'worker', 'server'] satisfies Part[]) {
    const pid = pidOf(home, part);
    if (pid) await track(part, pid).stop();
    stoppedAny ||= pid !== undefined;
    forgetCrashLoop(home, part);
  }
  return stoppedAny;
}

function isRunning(home: string): boolean {
  return (pidOf(home, 'supervisor') ?? pidOf(home, 'worker')) !== undefined;
}

function isOutdated(home: string): boolean {
  if (!isRunning(home)) return false;
  const build = readyWorkerBuild(home) ?? readPlan(home)?.build;
  return build !== undefined && isOlder(build, thisBuild());
}

/** A stack in a crash loop is started afresh, since this shell's environment may fix it. */
function isCrashing(home: string): boolean {
  return Boolean(readCrashLoop(home, 'server') ?? readCrashLoop(home, 'worker'));
}

function alreadyRunning(home: string): UserError {
  const pid = pidOf(home, 'worker') ?? pidOf(home, 'supervisor');
  return new UserError(`A worker already runs for ${home} (pid ${pid}). Stop it with \`goal down\` first.`);
}
