import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Goal } from '../../workflows/state/goal.js';
import { stateOf } from '../../workflows/state/status.js';
import { duration } from '../../workflows/words.js';
import type { Caller, GoalFolder } from '../store/goal-folder.js';
import { readSettings } from '../store/actions.js';
import { withoutModelAccess } from '../sandbox/secrets/variables.js';
import { fullStatusOf } from '../store/local-status.js';
import { redactorFor, strictly } from '../store/redactors.js';
import type { Environment } from '../util/environment.js';
import { errorCode, errorMessage } from '../util/files.js';
import { trustedPath } from '../util/programs.js';

const NOTIFY_TIMEOUT_MS = 30_000;
/** A process that the notifier left in the background may keep its stderr open for good. */
const LAST_OUTPUT_MS = 200;
/** Much more is redacted than is shown, so that no cut leaves a part of a secret unrecognised. */
const STDERR_CHARS = { redacted: 32_000, shown: 500 };

/** The process groups of running notifiers. Their timeouts end with this process, so they must too. */
const running = new Set<number>();
process.on('exit', () => running.forEach(killGroup));

interface Place {
  cwd: string;
  env: Environment;
}

/** Runs the user's `--notify` command, and records how that went for `goal status`. Rejects if it failed. */
export async function notify(folder: GoalFolder, goal: Goal, caller: Caller | undefined): Promise<void> {
  const { notify: command, workspace, passEnv } = readSettings(folder.path);
  if (command === null || !caller) return;
  const at = Date.now();
  const input = `${JSON.stringify(fullStatusOf(folder, goal, process.pid))}\n`;
  const failed = await run(command, input, notifierPlace(caller.env, workspace, passEnv)).catch((error: unknown) => ({
    reason: `could not start: ${errorCode(error) ?? errorMessage(error)}`,
    stderr: '',
  }));
  // An ended goal's folder no longer has the caller's secrets, so they are passed in.
  const shown = (text: string): string =>
    strictly(redactorFor(folder, caller.env))(text).trim().slice(-STDERR_CHARS.shown).toWellFormed();
  const failure = failed && { at, state: stateOf(goal), reason: failed.reason, stderr: shown(failed.stderr) };
  // A slow notifier can end after that of a later notice.
  if (at >= (folder.readLastNotice()?.at ?? 0)) folder.writeLastNotice({ at, failure });
  if (failure) throw new Error(`The notifier failed (${failure.reason}).`);
}

/** A notifier is unconfined, so it starts where the goal cannot have planted a program. */
export function notifierPlace(env: Environment, workspace: string, passEnv: readonly string[] = []): Place {
  return {
    cwd: env.HOME ?? homedir(),
    env: { ...withoutModelAccess(env, passEnv), PATH: trustedPath(env.PATH, workspace) },
  };
}

/** Null if it succeeded. */
async function run(command: string, input: string, place: Place): Promise<{ reason: string; stderr: string } | null> {
  const notifier = spawn('/bin/sh', ['-c', command], { ...place, stdio: ['pipe', 'ignore', 'pipe'], detached: true });
  const { pid } = notifier;
  if (pid === undefined) throw (await once(notifier, 'error'))[0];
  let [stderr, timedOut] = ['', false];
  notifier.stderr.setEncoding('utf8').on('data', (text) => (stderr = (stderr + text).slice(-STDERR_CHARS.redacted)));
  // It need not read its input.
  notifier.stdin.on('error', () => undefined).end(input);
  const closed = new Promise((resolve) => notifier.on('close', resolve));
  running.add(pid);
  const timer = setTimeout(() => {
    timedOut = true;
    killGroup(pid);
  }, NOTIFY_TIMEOUT_MS).unref();
  await once(notifier, 'exit');
  clearTimeout(timer);
  running.delete(pid);

  const { exitCode, signalCode } = notifier;
  if (exitCode === 0) return null;
  await Promise.race([closed, sleep(LAST_OUTPUT_MS)]);
  const killed = timedOut ? `killed after ${duration(NOTIFY_TIMEOUT_MS)}` : `killed by ${signalCode}`;
  return { reason: exitCode === null ? killed : `exit ${exitCode}`, stderr };
}

/** Killing the shell alone would leave its children. */
function killGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGKILL');
  } catch {
    // It has just ended.
  }
}
