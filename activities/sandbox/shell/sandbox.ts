import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import type { Environment } from '../../util/environment.js';
import { isWithin } from '../../util/files.js';
import { realPath } from '../../util/inspect.js';
import { findProgram } from '../../util/programs.js';
import { UserError } from '../../util/user-error.js';
import { findBubblewrap, isolationArguments, mountArguments } from './bubblewrap.js';
import { linkMavenRepositories } from './caches.js';
import { noteCovers } from './covers.js';
import { type ProcessTree, inNamespace, withWatcher } from './process-tree.js';
import { insideEnvironment, outsideEnvironment, purposeVariables } from './environment.js';
import { freeze, homesToFreeze } from './frozen-homes.js';
import { serveGitRequests } from './git-requests.js';
import { openLauncher } from './launcher.js';
import { LAUNCHER, RUNNER } from './launcher-script.js';
import type { Layout } from './layout.js';
import type { Masks } from './masks.js';
import { openPrivateNetwork, type PrivateNetwork } from './network.js';
import { prepare } from './prepare.js';
import { linkTmp } from './private-tmp.js';
import { NO_BUBBLEWRAP } from './probe.js';
import { settingsWithoutTokens } from './settings.js';
import { refreshModules, removeEmptyModules } from './submodules.js';
import { linkSettings, setupTools, type ToolFolders, toolFolders } from './tool-folders.js';
import type { Argv, Command, Mount, SandboxPolicy } from './types.js';
import type { Watchdog, WatchedLauncher } from './watchdog.js';
import { writeWrappers } from './wrappers.js';

export type Purpose = Pick<Command, 'by' | 'outside'>;

export interface GuardedLauncher extends WatchedLauncher {
  /** Covers again what was replaced from outside. False if that, or a path that is new to the layout, takes a restart. */
  keepGuarded(): Promise<boolean>;
}

/** Starts a goal's launchers, each confined as its policy and this platform allow. */
export interface Sandbox {
  launch(pipes: string, purpose: Purpose): Promise<GuardedLauncher>;
  /** Call when no launcher is left. */
  release(): Promise<void>;
}

export function openSandbox(policy: SandboxPolicy, layout: Layout, masks: Masks, watchdog: Watchdog): Sandbox {
  const frozen = homesToFreeze(policy.env, layout.mounts);
  let network: Promise<PrivateNetwork> | undefined;
  let stopServing: (() => Promise<void>) | undefined;

  const enterNetwork = async (bwrap: string): Promise<Argv> => {
    const open = (): Promise<PrivateNetwork> => openPrivateNetwork(bwrap, systemProgram('nsenter', policy));
    network = network?.then((held) => (held.isAlive() ? held : open()), open) ?? open();
    return [...(await network).enter, bwrap];
  };

  const underBubblewrap = async (
    program: Argv,
    pipes: string,
    env: Environment,
    mounts: Mount[],
  ): Promise<ProcessTree> => {
    const bwrap = findBubblewrap(policy.home, { PATH: unwritablePath(policy) }, policy.workspace);
    if (!bwrap) throw new UserError(NO_BUBBLEWRAP);
    const options = [
      ...isolationArguments(),
      ...mountArguments([...freeze(frozen, mounts), ...masks.mounts, { path: pipes, access: 'read' }]),
      ...Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : ['--setenv', name, value])),
    ];
    return inNamespace(policy.network ? [bwrap] : await enterNetwork(bwrap), options, program);
  };

  /** Seatbelt cannot show a copy in a file's place, and not every tool can be pointed at one. */
  const shownAsTheyAre = (): Mount[] =>
    process.platform === 'darwin' ? settingsWithoutTokens(layout.mounts, policy.passEnv) : [];

  const underSeatbelt = async (
    program: Argv,
    pipes: string,
    env: Environment,
    mounts: Mount[],
    id: string,
  ): Promise<ProcessTree> => {
    const { seatbeltProfile, seatbeltVariables } = await import('./seatbelt.js');
    linkTmp(policy.folder);
    const shown = shownAsTheyAre();
    const guarded = { ...layout, mounts: mounts.filter((mount) => !shown.includes(mount)) };
    const profile = seatbeltProfile(policy, guarded, pipes, masks.mounts);
    const variables = { ...env, ...seatbeltVariables(policy, guarded) };
    return withWatcher([systemProgram('sandbox-exec', policy), '-p', profile, ...program], variables, id);
  };

  const startTree = async (pipes: string, { by, outside }: Purpose, tools: ToolFolders): Promise<ProcessTree> => {
    // With -p, the user's BASH_ENV and exported functions reach the commands but do not act on the launcher.
    const bash = realPath(systemProgram('bash', policy));
    const id = newId();
    const program: Argv = [bash, '--norc', '-p', '-c', LAUNCHER, 'goal-launcher', id, pipes, RUNNER];
    const usual = outside ? outsideEnvironment(policy) : insideEnvironment(policy, layout, tools);
    const env = { ...usual, ...purposeVariables(policy, by) };
    if (!outside && !policy.sandbox && !policy.network) {
      throw new UserError('Only the sandbox can cut the network. Drop --no-sandbox or --no-network.');
    }
    if (outside || !policy.sandbox) return withWatcher(program, env, id);

    writeWrappers(policy, layout, bash);
    linkSettings(policy, layout, tools);
    linkMavenRepositories(policy, layout.caches);
    stopServing ??= serveGitRequests(policy, layout);
    const models = toolFolders(policy).mounts.map(({ path }) => path);
    const mounts = layout.mounts.map((mount) => tools.mounts[models.indexOf(mount.path)] ?? mount);
    return (process.platform === 'darwin' ? underSeatbelt : underBubblewrap)(program, pipes, env, mounts, id);
  };

  const isGuarded = ({ role, path }: Mount): boolean =>
    (!!role && role !== 'scratch' && !frozen.includes(dirname(path))) || path === policy.workspace;
  const currentPaths = (): string => {
    refreshModules(policy, layout);
    return [...layout.mounts, ...masks.mounts, ...shownAsTheyAre()].map(({ path }) => path).join();
  };

  return {
    async launch(pipes, purpose) {
      const paths = currentPaths();
      prepare(policy, layout);
      const hasMounts = process.platform === 'linux' && policy.sandbox && !purpose.outside;
      const guarded = hasMounts ? [...layout.mounts.filter(isGuarded), ...masks.mounts] : [];
      const openCovers = noteCovers(guarded, [...layout.mounts], (name) => systemProgram(name, policy));
      const ofCheck = purpose.by === 'check' ? join(policy.folder, 'check-tools', newId()) : undefined;

      const tree = await startTree(
        pipes,
        purpose,
        toolFolders(policy, purpose.by === 'setup' ? setupTools(policy) : ofCheck),
      );
      const launcher = watchdog.watch(await openLauncher(tree), tree, purpose);
      const covers = openCovers(tree.namespaces);
      return {
        ...launcher,
        keepGuarded: async () => purpose.outside || (currentPaths() === paths && covers.restore()),
        async close() {
          covers.close();
          await launcher.close();
          // What a check has made undeletable goes with the goal's folder.
          if (ofCheck) await rm(ofCheck, { recursive: true, force: true }).catch(() => {});
        },
      };
    },
    async release() {
      const held = network;
      const stop = stopServing;
      network = undefined;
      stopServing = undefined;
      removeEmptyModules(layout);
      await stop?.();
      await (await held?.catch(() => undefined))?.close();
    },
  };
}

/** A program that the worker itself starts, from where no command could have put it. */
export function systemProgram(name: string, policy: SandboxPolicy): string {
  const program = findProgram(name, [unwritablePath(policy), '/usr/bin', '/bin'].join(delimiter), policy.workspace);
  if (!program) throw new UserError(`${name} is not on the PATH. Install it: goal needs it to run commands.`);
  return program;
}

function unwritablePath({ env, write }: SandboxPolicy): string {
  const isWritable = (folder: string): boolean => write.some((granted) => isWithin(granted, realPath(folder)));
  return (env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => !isWritable(folder))
    .join(delimiter);
}

function newId(): string {
  return randomBytes(8).toString('hex');
}
