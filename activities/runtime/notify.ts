import { homedir } from 'node:os';
import { execa } from 'execa';
import type { Goal } from '../../workflows/state/goal.js';
import type { Caller, GoalFolder } from '../store/goal-folder.js';
import { readSettings } from '../store/actions.js';
import { withoutModelKey } from '../sandbox/secrets/variables.js';
import { fullStatusOf } from '../store/local-status.js';
import { trustedPath } from '../util/programs.js';

const NOTIFY_TIMEOUT_MS = 30_000;

/** The process groups of running notifiers. Their timeouts end with this process, so they must too. */
const running = new Set<number>();
process.on('exit', () => running.forEach(killGroup));

/** Runs the user's `--notify` command. It is unconfined, so it starts where the goal cannot have planted a program. */
export async function notify(folder: GoalFolder, goal: Goal, caller: Caller | undefined): Promise<void> {
  const { notify: command, workspace } = readSettings(folder.path);
  if (command === null || !caller) return;
  const { env } = caller;
  const notifier = execa('/bin/sh', ['-c', command], {
    input: `${JSON.stringify(fullStatusOf(folder, goal, process.pid))}\n`,
    cwd: env.HOME ?? homedir(),
    env: { ...withoutModelKey(env), PATH: trustedPath(env.PATH, workspace) },
    extendEnv: false,
    stdout: 'ignore',
    stderr: 'ignore',
    detached: true,
    reject: false,
  });
  const { pid } = notifier;
  if (pid === undefined) throw new Error(`The notifier could not start (${(await notifier).code}).`);
  running.add(pid);
  const timer = setTimeout(killGroup, NOTIFY_TIMEOUT_MS, pid).unref();
  const { exitCode } = await notifier;
  clearTimeout(timer);
  running.delete(pid);
  if (exitCode !== 0) throw new Error(`The notifier failed (exit ${exitCode ?? 'by signal'}).`);
}

/** execa's own timeout would leave the shell's children. */
function killGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGKILL');
  } catch {
    // It has just ended.
  }
}
