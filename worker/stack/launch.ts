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

/** V8's compiler works in blocks of 32 KiB, which glibc would otherwise keep. The kernel limits the number of mappings. */
const MALLOC = {
  MALLOC_ARENA_MAX: '1',
  MALLOC_MMAP_THRESHOLD_: '32768',
  MALLOC_MMAP_MAX_: '16384',
  MALLOC_TRIM_THRESHOLD_: '1048576',
};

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

/** A small young heap, and a malloc that gives memory back, take a third off a worker's memory for little CPU. */
export function launchWorker(home: string, plan: Plan): ChildProcess {
  return withLogOutput(logPath(home, 'worker'), (log) =>
    spawn(process.execPath, ['--max-semi-space-size=2', '--v8-pool-size=1', builtPath('worker/main.js')], {
      cwd: emptyFolder(home),
      env: { ...plan.env, ...MALLOC },
      stdio: plan.foreground ? ['ignore', 'inherit', 'inherit'] : ['ignore', log, log],
      detached: true,
    }),
  );
}
