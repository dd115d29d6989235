import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isWithin } from '../../util/files.js';
import { inspect, realPath } from '../../util/inspect.js';
import { standInName } from './mounts.js';
import type { Mount } from './types.js';

interface GitFolders {
  /** The repository's git directory, which its worktrees share. */
  common?: string;
  /** The folder of the workspace's own submodules. */
  modules?: string;
  mounts: Mount[];
  /** Files that must not be created. A mount could prevent that only by leaving a placeholder in their place. */
  forbidden: string[];
}

/**
 * Lets commands commit, but not change what makes the user's own git run a program, nor another worktree. Runs no git
 * itself. `shellFolder` holds what commands see in place of the submodules' folders.
 */
export function gitFolders(workspace: string, shellFolder?: string): GitFolders {
  const entry = join(workspace, '.git');
  const { common, own } = inspect(entry)?.isDirectory() ? { common: entry, own: entry } : linkedRepository(workspace);
  if (!common || !own || !isRepository(common)) return { mounts: [], forbidden: [] };

  const modules = join(own, 'modules');
  const submodules = moduleFolders(modules, shellFolder);
  const ofWorktree: Mount[] = [
    { path: own, access: 'write' },
    ...locked([join(common, 'modules'), join(own, 'commondir'), join(own, 'gitdir'), ...worktreeConfig(common, own)]),
  ];
  return {
    common,
    modules,
    mounts: [
      ...repositoryMounts(common),
      ...(common === entry ? [] : locked([entry])),
      ...(own === common ? [] : ofWorktree),
      ...submodules.mounts,
    ],
    forbidden: [join(common, 'commondir'), ...submodules.forbidden],
  };
}

/**
 * The submodules below a folder. Commands get a private folder in its place, with the existing ones mounted in it, so
 * the user's git never meets a config or hook that a command wrote. Without mounts, the folder is read-only.
 */
export function moduleFolders(path: string, shellFolder?: string): GitFolders {
  if (inspect(path)?.isSymbolicLink()) return { mounts: [], forbidden: [] };
  const standIn = (kind: string, original: string): string | undefined =>
    shellFolder && process.platform === 'linux' ? join(shellFolder, kind, standInName(original)) : undefined;
  const below = subfolders(path).map((folder): GitFolders => {
    if (!isRepository(folder)) return moduleFolders(folder, shellFolder);
    const config = join(folder, 'config');
    const own = repositoryMounts(folder).map((mount) =>
      mount.path === config ? { ...mount, source: standIn('wrappers/configs', config) } : mount,
    );
    const nested = moduleFolders(join(folder, 'modules'), shellFolder);
    return { mounts: [...own, ...nested.mounts], forbidden: [join(folder, 'commondir'), ...nested.forbidden] };
  });
  const source = standIn('modules', path);
  return {
    mounts: [
      { path, access: source ? 'write' : 'read', source, role: 'git' },
      ...below.flatMap(({ mounts }) => mounts),
    ],
    forbidden: below.flatMap(({ forbidden }) => forbidden),
  };
}

/** `worktrees` is locked as a whole, so that it does not matter which ones the user adds or removes meanwhile. */
function repositoryMounts(folder: string): Mount[] {
  const paths = ['config', 'hooks', 'worktrees'].map((name) => join(folder, name));
  return [{ path: folder, access: 'write' }, ...locked([...paths, ...worktreeConfig(folder, folder)])];
}

function worktreeConfig(common: string, own: string): string[] {
  const isRead = /^\s*worktreeConfig\s*=\s*true/im.test(readSmall(join(common, 'config')));
  return isRead ? [join(own, 'config.worktree')] : [];
}

function locked(paths: readonly string[]): Mount[] {
  return paths
    .filter((path) => !inspect(path)?.isSymbolicLink())
    .map((path) => ({ path, access: 'read', role: 'git' }));
}

/** Returns the files that it removed. */
export function removeForbidden(forbidden: readonly string[]): string[] {
  const found = forbidden.filter((path) => inspect(path) && !inspect(path)?.isDirectory() && isReal(dirname(path)));
  for (const path of found) rmSync(path, { force: true });
  return found;
}

/** A `.git` file could be the goal's own work, so it counts only if the repository that it names points back. */
function linkedRepository(workspace: string): { common?: string; own?: string } {
  const named = /^gitdir: (.+)/.exec(readSmall(join(workspace, '.git')))?.[1];
  if (!named) return {};
  const folder = realPath(resolve(workspace, named));
  if (isWithin(workspace, folder)) return {};
  const leadsTo = (link: string | undefined, path: string): boolean =>
    !!link && realPath(resolve(folder, link.trim())) === path;

  const isWorktree = basename(dirname(folder)) === 'worktrees';
  if (isWorktree && leadsTo(readSmall(join(folder, 'gitdir')), join(workspace, '.git')))
    return { common: dirname(dirname(folder)), own: folder };
  const tree = /^\s*worktree = (.+)/m.exec(readSmall(join(folder, 'config')))?.[1];
  return leadsTo(tree, workspace) ? { common: folder, own: folder } : {};
}

export function subfolders(folder: string): string[] {
  if (!inspect(folder)?.isDirectory()) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => join(folder, entry.name));
}

/** Either file is enough: a command can move HEAD away for a while, but cannot move the locked config. */
export function isRepository(folder: string): boolean {
  return ['config', 'HEAD'].some((name) => inspect(join(folder, name))?.isFile());
}

function isReal(path: string): boolean {
  return realPath(path) === path;
}

export function readSmall(path: string): string {
  const stats = inspect(path);
  return stats?.isFile() && stats.size < 1 << 20 ? readFileSync(path, 'utf8') : '';
}
