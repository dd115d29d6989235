import { randomBytes } from 'node:crypto';
import { delimiter, dirname } from 'node:path';
import { isWithin } from '../../util/files.js';
import { inspect, realPath } from '../../util/inspect.js';
import { findProgram } from '../../util/programs.js';
import { UserError } from '../../util/user-error.js';
import { findBubblewrap, isolationArguments, mountArguments } from './bubblewrap.js';
import { linkCargoSettings } from './caches.js';
import { type ProcessTree, inNamespace, withWatcher } from './process-tree.js';
import { insideEnvironment, outsideEnvironment } from './environment.js';
import { freeze, homesToFreeze } from './frozen-homes.js';
import { type Launcher, openLauncher } from './launcher.js';
import { LAUNCHER, RUNNER } from './launcher-script.js';
import type { Layout } from './layout.js';
import type { Masks } from './masks.js';
import { openPrivateNetwork, type PrivateNetwork } from './network.js';
import { prepare } from './prepare.js';
import { NO_BUBBLEWRAP } from './probe.js';
import type { Argv, SandboxPolicy } from './types.js';

/** Starts a goal's launchers, each confined as its policy and this platform allow. */
export interface Sandbox {
  launch(pipes: string, outside: boolean): Promise<Launcher>;
  /**
   * Changes when the sandbox must be restarted: a mounted file was replaced from outside, so Linux dropped the mount,
   * or another file must be masked.
   */
  stamp(): string;
  /** Call when no launcher is left. */
  release(): Promise<void>;
}

export function openSandbox(policy: SandboxPolicy, layout: Layout, masks: Masks): Sandbox {
  const frozen = homesToFreeze(policy.env, layout.mounts);
  let network: Promise<PrivateNetwork> | undefined;

  const enterNetwork = async (bwrap: string): Promise<Argv> => {
    const open = (): Promise<PrivateNetwork> => openPrivateNetwork(bwrap, systemProgram('nsenter', policy));
    network = network?.then((held) => (held.isAlive() ? held : open()), open) ?? open();
    return [...(await network).enter, bwrap];
  };

  const underBubblewrap = async (program: Argv, pipes: string): Promise<ProcessTree> => {
    const bwrap = findBubblewrap(policy.home, { PATH: unwritablePath(policy) }, policy.workspace);
    if (!bwrap) throw new UserError(NO_BUBBLEWRAP);
    const variables = Object.entries(insideEnvironment(policy, layout));
    const options = [
      ...isolationArguments(),
      ...mountArguments([...freeze(frozen, layout.mounts), ...masks.mounts, { path: pipes, access: 'read' }]),
      ...variables.flatMap(([name, value]) => (value === undefined ? [] : ['--setenv', name, value])),
    ];
    return inNamespace(policy.network ? [bwrap] : await enterNetwork(bwrap), options, program);
  };

  const underSeatbelt = async (program: Argv, pipes: string): Promise<ProcessTree> => {
    const { seatbeltProfile, settingsVariables } = await import('./seatbelt.js');
    const env = { ...insideEnvironment(policy, layout), ...settingsVariables(policy, layout) };
    const profile = seatbeltProfile(policy, layout, pipes, masks.mounts);
    return withWatcher(['/usr/bin/sandbox-exec', '-p', profile, ...program], env);
  };

  const startTree = async (pipes: string, outside: boolean): Promise<ProcessTree> => {
    prepare(policy, layout);
    // With -p, the user's BASH_ENV and exported functions reach the commands but do not act on the launcher.
    const bash = realPath(systemProgram('bash', policy));
    const id = randomBytes(8).toString('hex');
    const program: Argv = [bash, '--norc', '-p', '-c', LAUNCHER, 'goal-launcher', id, pipes, RUNNER];
    if (outside) return withWatcher(program, outsideEnvironment(policy));
    if (!policy.sandbox) {
      if (!policy.network)
        throw new UserError('Only the sandbox can cut the network. Drop --no-sandbox or --no-network.');
      return withWatcher(program, insideEnvironment(policy, layout));
    }
    linkCargoSettings(policy, layout.caches);
    return process.platform === 'darwin' ? underSeatbelt(program, pipes) : underBubblewrap(program, pipes);
  };

  const covered = layout.mounts.filter(
    ({ role, path }) => (role && role !== 'scratch' && !frozen.includes(dirname(path))) || path === policy.workspace,
  );
  return {
    launch: async (pipes, outside) => openLauncher(await startTree(pipes, outside)),
    stamp() {
      const mounted = process.platform === 'linux' && policy.sandbox ? [...covered, ...masks.mounts] : [];
      return [...mounted.map(identity), ...masks.mounts.map(({ path }) => path)].join();
    },
    async release() {
      const held = network;
      network = undefined;
      await (await held?.catch(() => undefined))?.close();
    },
  };
}

/** A program that the worker itself starts, from where no command could have put it. */
export function systemProgram(name: string, policy: SandboxPolicy): string {
  const program = findProgram(name, [unwritablePath(policy), '/usr/bin', '/bin'].join(delimiter), policy.workspace);
  if (!program) throw new UserError(`${name} is not on the PATH. Install it: goal runs commands with its help.`);
  return program;
}

function unwritablePath({ env, write }: SandboxPolicy): string {
  const isWritable = (folder: string): boolean => write.some((granted) => isWithin(granted, realPath(folder)));
  return (env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => !isWritable(folder))
    .join(delimiter);
}

function identity({ path }: { path: string }): string {
  const stats = inspect(path);
  // Inode numbers are reused at once. Where the file system keeps no birth time, Node gives the change time.
  return stats ? `${stats.ino}@${stats.isDirectory() || stats.birthtimeMs}` : '';
}
