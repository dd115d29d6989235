import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { Environment } from '../../util/environment.js';
import { attempt } from '../../util/inspect.js';
import { findBubblewrap, isolationArguments } from './bubblewrap.js';
import type { Argv } from './types.js';

const NOTHING = ['/bin/sh', '-c', ':'];

const KERNEL_SWITCHES = [
  {
    name: 'kernel.apparmor_restrict_unprivileged_userns',
    off: '1',
    cause: 'AppArmor keeps bwrap from making a user namespace. Give bwrap an AppArmor profile that allows `userns`',
    on: 0,
  },
  { name: 'kernel.unprivileged_userns_clone', off: '0', cause: 'User namespaces are for root only here', on: 1 },
  { name: 'user.max_user_namespaces', off: '0', cause: 'User namespaces are switched off here', on: 15000 },
];

export const NO_BUBBLEWRAP = 'bwrap is not installed. Install the package `bubblewrap`.';

/** Starts an empty sandbox. Undefined if that works, else the cause and how to fix it. */
export async function probeSandbox(home: string, env: Environment, workspace?: string): Promise<string | undefined> {
  if (process.platform === 'darwin') {
    const failure = await failureOf(['/usr/bin/sandbox-exec', '-p', '(version 1)(allow default)', ...NOTHING]);
    return failure && `Seatbelt cannot start, as happens inside another sandbox (${failure}).`;
  }
  if (process.platform !== 'linux') return `There is no sandbox for ${process.platform}. Use Linux, WSL 2 or macOS.`;

  const bwrap = findBubblewrap(home, env, workspace);
  if (!bwrap) return NO_BUBBLEWRAP;
  const failure = await failureOf([bwrap, ...isolationArguments(), '--proc', '/proc', '--dev', '/dev', ...NOTHING]);
  return failure && `${causeOf(failure)} (${failure})`;
}

function failureOf([program, ...args]: Argv): Promise<string | undefined> {
  return new Promise((resolve) => {
    execFile(program, args, { env: {}, cwd: '/', timeout: 10_000 }, (error, _stdout, stderr) => {
      resolve(error ? stderr.trim() || `${program} ended with ${error.signal ?? error.code}` : undefined);
    });
  });
}

function causeOf(failure: string): string {
  if (/unknown option/i.test(failure)) return 'This bwrap is too old. Install a current `bubblewrap`.';
  const closed = KERNEL_SWITCHES.find(({ name, off }) => kernelSetting(name) === off);
  if (closed) return `${closed.cause}. To lift this for all programs: \`sudo sysctl ${closed.name}=${closed.on}\`.`;
  if (/namespace|not permitted|permission denied/i.test(failure)) {
    return 'bwrap may not make namespaces here. A container needs its seccomp profile and its masks on /proc lifted.';
  }
  return 'bwrap cannot start a sandbox.';
}

function kernelSetting(name: string): string | undefined {
  return attempt(() => readFileSync(`/proc/sys/${name.replace('.', '/')}`, 'utf8').trim());
}
