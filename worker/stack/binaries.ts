import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Environment } from '../../activities/util/environment.js';
import { errorMessage } from '../../activities/util/files.js';
import { withLock } from '../../activities/util/lock.js';
import { findProgram } from '../../activities/util/programs.js';
import { UserError } from '../../activities/util/user-error.js';

export interface StackOptions {
  readonly env: Environment;
  /** Announces installs and progress. */
  readonly say: (line: string) => void;
  /** No program is taken from here, since a goal could have planted it. */
  readonly workspace?: string;
}

/** From GOAL_TEMPORAL_BIN, else PATH, else our cache. */
export function findTemporal(home: string, env: Environment, workspace?: string): string | undefined {
  if (env.GOAL_TEMPORAL_BIN) return namedTemporal(env.GOAL_TEMPORAL_BIN, env, workspace);
  const cache = join(toolFolder(home, env, 'temporal'), 'bin');
  return findProgram('temporal', env.PATH, workspace) ?? findProgram('temporal', cache);
}

/** Installs it if need be: from conda-forge where there is a conda, else from Temporal's releases. */
export async function ensureTemporal(home: string, options: StackOptions): Promise<string> {
  const found = findTemporal(home, options.env, options.workspace);
  if (found) return found;

  const folder = toolFolder(home, options.env, 'temporal');
  const conda = findConda(options);
  const { condaInstall, downloadTemporal } = await import('./installers.js');
  try {
    return await installOnce(folder, 'temporal', (draft) =>
      conda ? condaInstall(conda, 'temporalio-cli', draft, options) : downloadTemporal(draft, options),
    );
  } catch (error) {
    throw new UserError(
      `Temporal could not be installed: ${errorMessage(error)}\n` +
        'Install the Temporal CLI yourself (https://docs.temporal.io/cli) and put it on PATH, ' +
        'or set GOAL_TEMPORAL_BIN to it.',
    );
  }
}

/** Puts it at `<home>/tools/bubblewrap/bin/bwrap`. False if that cannot be done: it takes Linux, and a conda or apt. */
export async function installBubblewrap(home: string, options: StackOptions): Promise<boolean> {
  const link = join(home, 'tools', 'bubblewrap');
  if (existsSync(join(link, 'bin', 'bwrap'))) return true;

  const folder = toolFolder(home, options.env, 'bubblewrap');
  if (!existsSync(join(folder, 'bin', 'bwrap'))) {
    const [conda, apt] = [findConda(options), findProgram('apt-get', options.env.PATH, options.workspace)];
    if (process.platform !== 'linux' || !(conda ?? apt)) return false;
    const { condaInstall, unpackBubblewrap } = await import('./installers.js');
    try {
      await installOnce(folder, 'bwrap', (draft) =>
        conda ? condaInstall(conda, 'bubblewrap', draft, options) : unpackBubblewrap(draft, options),
      );
    } catch (error) {
      options.say(`bubblewrap could not be installed: ${errorMessage(error)}`);
      return false;
    }
  }
  await installOnce(link, 'bwrap', async (draft) => symlinkSync(folder, draft));
  return true;
}

function namedTemporal(name: string, env: Environment, workspace: string | undefined): string {
  const found = name.includes('/')
    ? findProgram(basename(name), dirname(resolve(name)))
    : findProgram(name, env.PATH, workspace);
  if (found) return found;
  throw new UserError(`GOAL_TEMPORAL_BIN is "${name}", which is not a program. Point it at \`temporal\`, or unset it.`);
}

function findConda({ env, workspace }: StackOptions): string | undefined {
  return ['micromamba', 'mamba', 'conda'].map((name) => findProgram(name, env.PATH, workspace)).find(Boolean);
}

/** All of a user's homes share the cache. */
function toolFolder(home: string, env: Environment, tool: string): string {
  const caches = env.XDG_CACHE_HOME || (env.HOME && join(env.HOME, '.cache'));
  return caches ? resolve(caches, 'goal', 'tools', tool) : join(home, 'tools', tool);
}

/** The folder appears whole or not at all, however many commands install at once and whenever they are killed. */
function installOnce(folder: string, program: string, fill: (draft: string) => Promise<void>): Promise<string> {
  const install = async (): Promise<string> => {
    const path = join(folder, 'bin', program);
    if (existsSync(path)) return path;
    const draft = `${folder}.draft`;
    for (const remains of [draft, folder]) rmSync(remains, { recursive: true, force: true });
    mkdirSync(dirname(folder), { recursive: true });
    try {
      await fill(draft);
      if (!findProgram(program, join(draft, 'bin'))) throw new Error(`the package holds no program "${program}"`);
      renameSync(draft, folder);
      return path;
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  };
  return withLock(`${folder}.lock`, install, `install ${program}`);
}
