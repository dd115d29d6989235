import { type ChildProcess, spawn } from 'node:child_process';
import { builtPath } from '../../activities/util/install.js';
import { emptyFolder, logPath } from './paths.js';
import { withLogOutput } from './log-file.js';
import type { Plan } from './plan.js';

/** The supervisor only waits, so it does without the compilers and with the smallest heap. */
export const supervisorArguments = [
  '--no-opt',
  '--no-sparkplug',
  '--max-semi-space-size=1',
  '--v8-pool-size=1',
  builtPath('worker/stack/supervisor-main.js'),
];

export function launchSupervisor(home: string, plan: Plan): ChildProcess {
  const supervisor = withLogOutput(logPath(home, 'supervisor'), (log) =>
    spawn(process.execPath, supervisorArguments, {
      cwd: emptyFolder(home),
      env: plan.env,
      stdio: ['ignore', log, log],
      detached: true,
    }),
  );
  // The caller tells from the supervisor's lock whether it started.
  supervisor.on('error', () => {}).unref();
  return supervisor;
}

/** A heap that grows slowly and few malloc arenas take a quarter off a busy worker's memory. */
export function launchWorker(home: string, plan: Plan): ChildProcess {
  return withLogOutput(logPath(home, 'worker'), (log) =>
    spawn(process.execPath, ['--heap-growing-percent=30', builtPath('worker/main.js')], {
      cwd: emptyFolder(home),
      env: { ...plan.env, MALLOC_ARENA_MAX: '2' },
      stdio: plan.foreground ? ['ignore', 'inherit', 'inherit'] : ['ignore', log, log],
      detached: true,
    }),
  );
}
