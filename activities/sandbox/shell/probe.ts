import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { Environment } from '../../util/environment.js';
import { attempt, realPath } from '../../util/inspect.js';
import { findProgram } from '../../util/programs.js';
import { shellWord } from '../../util/shell-word.js';
import { findBubblewrap, isolationArguments } from './bubblewrap.js';
import type { Argv } from './types.js';

/** Why no sandbox can start. */
export interface Obstacle {
  cause: string;
  /** One line for the user to paste, which does all that needs root. */
  command?: string | undefined;
  lacksBubblewrap?: true;
}

const NOTHING = ['/bin/sh', '-c', ':'];
const APPARMOR_SWITCH = 'kernel.apparmor_restrict_unprivileged_userns';
const APPARMOR_PROFILE = '/etc/apparmor.d/goal-bwrap';
/** AppArmor lets the namespace be made, but with no rights in it. A container can hide the switch. */
const APPARMOR_FAILURE = /setting up uid map: Permission denied|RTM_NEWADDR: Operation not permitted/;

const KERNEL_SWITCHES = [
  { name: 'kernel.unprivileged_userns_clone', cause: 'User namespaces are for root only here.', on: 1 },
  { name: 'user.max_user_namespaces', cause: 'User namespaces are switched off here.', on: 15000 },
];

const INSTALL_COMMANDS = {
  'apt-get': 'sudo apt-get update && sudo apt-get install -y bubblewrap',
  dnf: 'sudo dnf install -y bubblewrap',
  zypper: 'sudo zypper install -y bubblewrap',
  pacman: 'sudo pacman -S --noconfirm bubblewrap',
};

export const NO_BUBBLEWRAP = 'bwrap is not installed. It is in the package `bubblewrap`.';

/** Starts an empty sandbox. Undefined if that works. */
export async function probeSandbox(home: string, env: Environment, workspace?: string): Promise<Obstacle | undefined> {
  if (process.platform === 'darwin') {
    const seatbelt = findProgram('sandbox-exec', env.PATH, workspace) ?? '/usr/bin/sandbox-exec';
    const failure = await failureOf([seatbelt, '-p', '(version 1)(allow default)', ...NOTHING]);
    return failure ? { cause: `Seatbelt cannot start, as happens inside another sandbox (${failure}).` } : undefined;
  }
  if (process.platform !== 'linux')
    return { cause: `There is no sandbox for ${process.platform}. Use Linux, WSL 2 or macOS.` };

  const bwrap = findBubblewrap(home, env, workspace);
  if (!bwrap) return withoutBubblewrap(env);
  const failure = await failureOf([bwrap, ...isolationArguments(), '--proc', '/proc', '--dev', '/dev', ...NOTHING]);
  if (!failure) return undefined;
  const { cause, command } = obstacleIn(failure, bwrap);
  return { cause: `${cause} (${failure})`, command };
}

function withoutBubblewrap(env: Environment): Obstacle {
  const install = Object.entries(INSTALL_COMMANDS).find(([manager]) => findProgram(manager, env.PATH))?.[1];
  if (!install || kernelSetting(APPARMOR_SWITCH) !== '1')
    return { cause: NO_BUBBLEWRAP, command: install, lacksBubblewrap: true };
  const cause = `${NO_BUBBLEWRAP} AppArmor must then allow it to make a sandbox.`;
  return { cause, command: `${install} && ${allowInAppArmor('/usr/bin/bwrap')}`, lacksBubblewrap: true };
}

function failureOf([program, ...args]: Argv): Promise<string | undefined> {
  return new Promise((resolve) => {
    execFile(program, args, { env: {}, cwd: '/', timeout: 10_000 }, (error, _stdout, stderr) => {
      resolve(error ? stderr.trim() || `${program} ended with ${error.signal ?? error.code}` : undefined);
    });
  });
}

function obstacleIn(failure: string, bwrap: string): Obstacle {
  if (/unknown option/i.test(failure)) return { cause: 'This bwrap is too old. Install a current `bubblewrap`.' };
  const closed = KERNEL_SWITCHES.find(({ name }) => kernelSetting(name) === '0');
  if (closed) return { cause: closed.cause, command: `sudo sysctl ${closed.name}=${closed.on}` };
  if (kernelSetting(APPARMOR_SWITCH) === '1' || APPARMOR_FAILURE.test(failure)) {
    const cause = 'AppArmor keeps bwrap from making a sandbox. A profile can allow that for this one program.';
    return { cause, command: allowInAppArmor(realPath(bwrap)) };
  }
  if (/namespace|not permitted|permission denied/i.test(failure)) {
    const cause =
      'bwrap may not make namespaces here. A container needs its seccomp profile and its masks on /proc lifted.';
    return { cause };
  }
  return { cause: 'bwrap cannot start a sandbox.' };
}

/** The profile confines nothing. It only gives this one program the right that the switch takes from all. */
function allowInAppArmor(program: string): string {
  const pattern = program.replace(/["\\*?[\]{}^]/g, '\\$&');
  const profile = `abi <abi/4.0>, profile goal-bwrap "${pattern}" flags=(unconfined) { userns, }`;
  return `printf '%s\\n' ${shellWord(profile)} | sudo tee ${APPARMOR_PROFILE} && sudo apparmor_parser -r ${APPARMOR_PROFILE}`;
}

function kernelSetting(name: string): string | undefined {
  return attempt(() => readFileSync(`/proc/sys/${name.replace('.', '/')}`, 'utf8').trim());
}
