import { randomBytes } from 'node:crypto';
import { delimiter, dirname } from 'node:path';
import { isWithin } from '../system/files.js';
import { inspect, realPath } from '../system/inspect.js';
import { findProgram } from '../system/programs.js';
import { UserError } from '../system/user-error.js';
import { findBubblewrap, isolationArguments, mountArguments } from './bubblewrap.js';
import { linkCargoSettings } from './caches.js';
import { type Enclosure, inNamespace, withWatcher } from './enclosure.js';
import { insideEnvironment, outsideEnvironment } from './environment.js';
import { freeze, homesToFreeze } from './frozen-homes.js';
import { type Launcher, openLauncher } from './launcher.js';
import { LAUNCHER, RUNNER } from './launcher-script.js';
import type { Layout } from './layout.js';
import type { Masks } from './masks.js';
import { openPrivateNetwork, type PrivateNetwork } from './network.js';
import { prepare } from './prepare.js';
import { NO_BUBBLEWRAP } from './probe.js';
import type { Argv, Bounds } from './types.js';

/** Starts a goal's launchers, each confined as its bounds and this platform allow. */
export interface Sandbox {
  launch(pipes: string, outside: boolean): Promise<Launcher>;
  /** Changes when a file that a mount covers is replaced from outside, which makes Linux drop the mount, or newly masked. */
  stamp(): string;
  /** Call when no launcher is left. */
  release(): Promise<void>;
}

export function openSandbox(bounds: Bounds, layout: Layout, masks: Masks): Sandbox {
  const frozen = homesToFreeze(bounds.env, layout.mounts);
  let network: Promise<PrivateNetwork> | undefined;

  const enterNetwork = async (bwrap: string): Promise<Argv> => {
    const open = (): Promise<PrivateNetwork> => openPrivateNetwork(bwrap, systemProgram('nsenter', bounds));
    network = network?.then((held) => (held.isAlive() ? held : open()), open) ?? open();
    return [...(await network).enter, bwrap];
  };

  const underBubblewrap = async (program: Argv, pipes: string): Promise<Enclosure> => {
    const bwrap = findBubblewrap(bounds.home, { PATH: unwritablePath(bounds) }, bounds.workspace);
    if (!bwrap) throw new UserError(NO_BUBBLEWRAP);
    const variables = Object.entries(insideEnvironment(bounds, layout));
    const options = [
      ...isolationArguments(),
      ...mountArguments([...freeze(frozen, layout.mounts), ...masks.mounts, { path: pipes, access: 'read' }]),
      ...variables.flatMap(([name, value]) => (value === undefined ? [] : ['--setenv', name, value])),
    ];
    return inNamespace(bounds.network ? [bwrap] : await enterNetwork(bwrap), options, program);
  };

  const underSeatbelt = async (program: Argv, pipes: string): Promise<Enclosure> => {
    const { seatbeltProfile, settingsVariables } = await import('./seatbelt.js');
    const env = { ...insideEnvironment(bounds, layout), ...settingsVariables(bounds, layout) };
    const profile = seatbeltProfile(bounds, layout, pipes, masks.mounts);
    return withWatcher(['/usr/bin/sandbox-exec', '-p', profile, ...program], env);
  };

  const enclose = async (pipes: string, outside: boolean): Promise<Enclosure> => {
    prepare(bounds, layout);
    // With -p, the user's BASH_ENV and exported functions reach the commands but do not act on the launcher.
    const bash = realPath(systemProgram('bash', bounds));
    const id = randomBytes(8).toString('hex');
    const program: Argv = [bash, '--norc', '-p', '-c', LAUNCHER, 'goal-launcher', id, pipes, RUNNER];
    if (outside) return withWatcher(program, outsideEnvironment(bounds));
    if (!bounds.sandbox) {
      if (!bounds.network)
        throw new UserError('Only the sandbox can cut the network. Drop --no-sandbox or --no-network.');
      return withWatcher(program, insideEnvironment(bounds, layout));
    }
    linkCargoSettings(bounds, layout.caches);
    return process.platform === 'darwin' ? underSeatbelt(program, pipes) : underBubblewrap(program, pipes);
  };

  const covered = layout.mounts.filter(
    ({ role, path }) => (role && role !== 'scratch' && !frozen.includes(dirname(path))) || path === bounds.workspace,
  );
  return {
    launch: async (pipes, outside) => openLauncher(await enclose(pipes, outside)),
    stamp() {
      const mounted = process.platform === 'linux' && bounds.sandbox ? [...covered, ...masks.mounts] : [];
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
export function systemProgram(name: string, bounds: Bounds): string {
  const program = findProgram(name, [unwritablePath(bounds), '/usr/bin', '/bin'].join(delimiter), bounds.workspace);
  if (!program) throw new UserError(`${name} is not on the PATH. Install it: goal runs commands with its help.`);
  return program;
}

function unwritablePath({ env, write }: Bounds): string {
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
