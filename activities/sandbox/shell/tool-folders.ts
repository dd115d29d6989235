import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attempt, pathsIn, realPath } from '../../util/inspect.js';
import { usersCargoHome } from './caches.js';
import { userHome } from './hidden.js';
import type { Layout } from './layout.js';
import { mountAt } from './mounts.js';
import type { Mount, SandboxPolicy } from './types.js';

const CARGO_CACHES = ['registry', 'git'];
const CARGO_LOCKS = ['.package-cache', '.package-cache-mutate', '.global-cache'];

/**
 * Where tools keep their settings, and what is installed globally. These decide what a program does, so unlike the
 * caches they are never shared: the model has one set, and each check gets a new one.
 */
export interface ToolFolders {
  /** As commands see it. */
  path: string;
  source: string;
  mounts: Mount[];
}

/** The model's tool folders, unless another `source` is given. */
export function toolFolders({ home, folder }: SandboxPolicy, source = join(folder, 'tools')): ToolFolders {
  // Cargo builds everything again when the path of its home changes.
  const path = process.platform === 'linux' ? join(home, 'private') : source;
  const mounts = ['config', 'cargo', 'npm'].map(
    (name): Mount => ({ path: join(path, name), source: join(source, name), access: 'write', role: 'scratch' }),
  );
  return { path, source, mounts };
}

/** The tool folders of the set-up. All other commands of the goal find its programs, and cannot change them. */
export function setupTools({ folder }: SandboxPolicy): string {
  return join(dirname(folder), 'setup-tools');
}

/** Where `npm install --global` and `cargo install` put programs. */
export function installedPrograms(tools: string): string[] {
  return ['npm', 'cargo'].map((name) => join(tools, name, 'bin'));
}

/** Links in the user's own settings, which stay read-only. In place of a hidden folder, a tool can make its own. */
export function linkSettings({ env }: SandboxPolicy, { mounts, caches }: Layout, tools: ToolFolders): void {
  const link = (name: string, targets: readonly string[]): void => {
    const folder = join(tools.source, name);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (realPath(folder) !== folder) return;
    for (const target of targets) attempt(() => symlinkSync(target, join(folder, basename(target))));
  };
  const settings = pathsIn(env.XDG_CONFIG_HOME || join(userHome(env), '.config'));
  const isShown = (path: string): boolean => mountAt(mounts, realPath(path)).access !== 'hidden';
  link('config', settings.filter(isShown));
  link('npm', []);

  for (const name of CARGO_CACHES) attempt(() => mkdirSync(join(caches.cargo, name)));
  link('cargo', [
    ...[...CARGO_CACHES, ...CARGO_LOCKS].map((name) => join(caches.cargo, name)),
    ...[join(usersCargoHome(env), 'config.toml')].filter((path) => existsSync(path)),
  ]);
}
