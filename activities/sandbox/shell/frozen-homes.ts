import { readlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Environment } from '../../util/environment.js';
import { inspect, pathsIn, realPath } from '../../util/inspect.js';
import { userHomes } from './hidden.js';
import { mountAt } from './mounts.js';
import type { Mount } from './types.js';

/** Each entry costs a mount, and bwrap's time grows faster than their number. */
const MAX_ENTRIES = 300;

/**
 * Linux uncovers a hidden file when another is renamed over it, as running programs keep doing with their histories and
 * logins. So a home folder with such files is shown as an empty folder, with its other entries put in one by one.
 */
export function homesToFreeze(env: Environment, mounts: readonly Mount[]): string[] {
  const holdsHiddenFile = (home: string): boolean =>
    mounts.some(({ path, access }) => access === 'hidden' && dirname(path) === home && inspect(path)?.isFile());
  return [...new Set(userHomes(env).map((home) => realPath(home)))].filter((home) => {
    const count = home !== '/' && mountAt(mounts, home).access === 'read' ? pathsIn(home).length : 0;
    return count > 0 && count <= MAX_ENTRIES && holdsHiddenFile(home);
  });
}

export function freeze(homes: readonly string[], mounts: readonly Mount[]): Mount[] {
  const taken = new Set([...homes, ...mounts.map(({ path }) => path)]);
  const entries = homes.flatMap(pathsIn).filter((path) => !taken.has(path));
  return [
    ...mounts.filter(({ path }) => !homes.includes(path)),
    ...homes.map((path): Mount => ({ path, access: 'hidden' })),
    ...entries.map(
      (path): Mount =>
        inspect(path)?.isSymbolicLink()
          ? { path, access: 'link', source: readlinkSync(path) }
          : { path, access: 'read' },
    ),
  ].sort((a, b) => a.path.length - b.path.length);
}
