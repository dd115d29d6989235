import { hash } from 'node:crypto';
import { readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { isWithin } from '../../util/files.js';
import { inspect, realPath } from '../../util/inspect.js';
import type { Mount } from './types.js';

const MAX_LINKS = 40;

const ROOT: Mount = { path: '/', access: 'read' };

/** The mount that governs a path: the deepest, and among equals the last. */
export function mountAt(mounts: readonly Mount[], path: string): Mount {
  let found = ROOT;
  for (const mount of mounts) {
    if (mount.path.length >= found.path.length && isWithin(mount.path, path)) found = mount;
  }
  return found;
}

/** The same as `mountAt`, for many paths. */
export function mountFinder(mounts: readonly Mount[]): (path: string) => Mount {
  const byPath = new Map(mounts.map((mount) => [mount.path, mount]));
  const find = (path: string): Mount => byPath.get(path) ?? (dirname(path) === path ? ROOT : find(dirname(path)));
  return find;
}

export function sourceOf(mounts: readonly Mount[], path: string): string {
  const mount = mountAt(mounts, path);
  return mount.source ? join(mount.source, relative(mount.path, path)) : path;
}

/**
 * Follows symlinks as a command would: one that names /tmp leads to the private /tmp. The end need not exist. Where
 * the file system ignores case, the result is spelled as on the disk, so that `.ENV` is known for `.env`.
 */
export function followLinks(mounts: readonly Mount[], path: string): string {
  const ahead = path.split('/').reverse();
  let reached = '/';
  let links = 0;
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    const next = join(reached, name);
    const target = linkTarget(mounts, next);
    if (target === undefined) {
      reached = next;
      continue;
    }
    if (++links > MAX_LINKS) throw Object.assign(new Error('too many levels of symbolic links'), { code: 'ELOOP' });
    if (isAbsolute(target)) reached = '/';
    ahead.push(...target.split('/').reverse());
  }
  const mount = mountAt(mounts, reached);
  return mount.access === 'hidden' || sourceOf(mounts, reached) !== reached ? reached : realPath(reached);
}

function linkTarget(mounts: readonly Mount[], path: string): string | undefined {
  const mount = mountAt(mounts, path);
  if (mount.access === 'hidden') return undefined;
  if (mount.access === 'link') return mount.source;
  const source = sourceOf(mounts, path);
  return inspect(source)?.isSymbolicLink() ? readlinkSync(source) : undefined;
}

/** The file name for what a mount shows in place of this path. */
export function standInName(path: string): string {
  return hash('sha256', path).slice(0, 16);
}
