import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { inspect, realPath } from '../../util/inspect.js';
import type { Layout } from './layout.js';
import { mountAt } from './mounts.js';
import { withoutTokens } from './settings.js';
import { copyModuleConfigs } from './submodules.js';
import type { SandboxPolicy, Mount } from './types.js';

/** Makes what a layout's mounts show: the goal's own folders, and the copies of the user's settings. */
export function prepare({ passEnv }: SandboxPolicy, layout: Layout): void {
  makeFolder(layout.spills);
  for (const mount of layout.mounts) {
    if (mount.role === 'scratch') makeFolder(mount.source ?? mount.path);
    if (mount.role === 'settings' && mount.source) copySettings(mount.path, mount.source, passEnv);
    if (mount.role === 'git') completeGitFolder(mount);
    if (mount.role === 'git' && mount.access === 'write' && mount.source) makeFolder(mount.source);
    const around = mountAt(layout.mounts, dirname(mount.path));
    if (around.path === dirname(mount.path) && around.source && around.access === 'write') {
      // An earlier sandbox, with other mounts, may have left a symlink where this mount point goes.
      const point = join(around.source, basename(mount.path));
      if (inspect(point)?.isSymbolicLink()) rmSync(point);
    }
  }
  copyModuleConfigs(layout.mounts);
}

function makeFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

function copySettings(path: string, copy: string, passEnv: readonly string[]): void {
  let settings = '';
  try {
    if (inspect(path)?.isFile()) settings = withoutTokens(readFileSync(path, 'utf8'), passEnv);
  } catch {
    // What we may not read, commands may not either.
  }
  // A running sandbox shows this very file, so it is not rewritten without need.
  if (existsSync(copy) && readFileSync(copy, 'utf8') === settings) return;
  makeFolder(dirname(copy));
  writeFileSync(copy, settings, { mode: 0o600 });
}

/** Only existing files can be mounted read-only, so missing ones are created. Git treats an empty one as absent. */
export function completeGitFolder({ path }: Mount): void {
  const parent = dirname(path);
  if (inspect(path) || basename(path) === '.git' || !inspect(parent) || realPath(parent) !== parent) return;
  if (/^(hooks|modules|worktrees)$/.test(basename(path))) mkdirSync(path, { recursive: true });
  else if (basename(path).startsWith('config')) writeFileSync(path, '', { flag: 'wx' });
}
