import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isWithin } from '../../util/files.js';
import { inspect, realPath } from '../../util/inspect.js';
import type { Mount } from './types.js';

export interface GitFolders {
  /** The repository's git directory, which its worktrees share. */
  common?: string;
  mounts: Mount[];
  /** Files that must not be created. A mount could prevent that only by leaving a placeholder in their place. */
  forbidden: string[];
}

/** Lets commands commit, but not change what makes the user's own git run a program. Runs no git itself. */
export function gitFolders(workspace: string): GitFolders {
  const entry = join(workspace, '.git');
  const common = inspect(entry)?.isDirectory() ? entry : linkedRepository(workspace);
  if (!common || !isRepository(common)) return { mounts: [], forbidden: [] };

  const repositories = [common, ...submodules(join(common, 'modules'))];
  const worktrees = subfolders(join(common, 'worktrees'));
  const perWorktree = /^\s*worktreeConfig\s*=\s*true/im.test(readSmall(join(common, 'config')));
  const locked = [
    ...(common === entry ? [] : [entry]),
    ...repositories.flatMap((folder) => [join(folder, 'config'), join(folder, 'hooks')]),
    ...worktrees.flatMap((folder) => [join(folder, 'commondir'), join(folder, 'gitdir')]).filter(inspect),
    ...(perWorktree ? [common, ...worktrees].map((folder) => join(folder, 'config.worktree')) : []),
  ];
  return {
    common,
    mounts: [
      { path: common, access: 'write' },
      ...locked
        .filter((path) => !inspect(path)?.isSymbolicLink())
        .map((path): Mount => ({ path, access: 'read', role: 'git' })),
    ],
    forbidden: repositories.map((folder) => join(folder, 'commondir')),
  };
}

/** Returns those that were there. */
export function removeForbidden(forbidden: readonly string[]): string[] {
  const found = forbidden.filter((path) => inspect(path) && !inspect(path)?.isDirectory() && isReal(dirname(path)));
  for (const path of found) rmSync(path, { force: true });
  return found;
}

/** A `.git` file could be the goal's own work, so it counts only if the repository that it names points back. */
function linkedRepository(workspace: string): string | undefined {
  const named = /^gitdir: (.+)/.exec(readSmall(join(workspace, '.git')))?.[1];
  if (!named) return undefined;
  const folder = realPath(resolve(workspace, named));
  if (isWithin(workspace, folder)) return undefined;
  const leadsTo = (link: string | undefined, path: string): boolean =>
    !!link && realPath(resolve(folder, link.trim())) === path;

  const isWorktree = basename(dirname(folder)) === 'worktrees';
  if (isWorktree && leadsTo(readSmall(join(folder, 'gitdir')), join(workspace, '.git')))
    return dirname(dirname(folder));
  return leadsTo(/^\s*worktree = (.+)/m.exec(readSmall(join(folder, 'config')))?.[1], workspace) ? folder : undefined;
}

function submodules(modules: string): string[] {
  return subfolders(modules).flatMap((folder) =>
    isRepository(folder) ? [folder, ...submodules(join(folder, 'modules'))] : submodules(folder),
  );
}

function subfolders(folder: string): string[] {
  if (!inspect(folder)?.isDirectory()) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => join(folder, entry.name));
}

/** The config alone is enough: a command can put HEAD aside for a while, but not that. */
function isRepository(folder: string): boolean {
  return ['config', 'HEAD'].some((name) => inspect(join(folder, name))?.isFile());
}

function isReal(path: string): boolean {
  return realPath(path) === path;
}

function readSmall(path: string): string {
  const stats = inspect(path);
  return stats?.isFile() && stats.size < 1 << 20 ? readFileSync(path, 'utf8') : '';
}
