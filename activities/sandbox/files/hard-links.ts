import type { Stats } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isWithin } from '../../util/files.js';
import { attempt, inspect } from '../../util/inspect.js';
import type { FileAccess, ResolvedPath } from './access.js';

const SEARCH_MS = 10_000;

/**
 * The other names of a file that has hard links. Writing in place changes them all, so this throws unless each is found,
 * and is one that the goal may write.
 */
export async function otherNamesOf(place: ResolvedPath, access: FileAccess): Promise<string[]> {
  const file = inspect(place.source);
  if (!file?.isFile() || file.nlink === 1) return [];
  const isWritable = (path: string): boolean => !!attempt(() => access.place(path, 'write'));
  const names = new Set([place.path]);
  // A set visits what is added during the loop, and nothing twice. The file's own folder is the likeliest.
  const isNear = access.writable.some((root) => isWithin(root, dirname(place.path))) || place.source !== place.path;
  const folders = new Set([...(isNear ? [dirname(place.path)] : []), ...access.writable]);
  const deadline = performance.now() + SEARCH_MS;
  for (const folder of folders) {
    if (names.size === file.nlink || performance.now() > deadline) break;
    const source = attempt(() => access.place(folder, 'write'))?.source;
    if (!source) continue;
    for (const entry of await readdir(source, { withFileTypes: true }).catch(() => [])) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && entry.name !== '.git') folders.add(path);
      const isLink = entry.isFile() && isSameFile(file, inspect(join(source, entry.name)));
      if (isLink && isWritable(path) && !access.isEnvFile(path)) names.add(path);
    }
  }
  if (names.size === file.nlink) return [...names].slice(1);
  throw new Error(
    `${place.path} has ${file.nlink} hard links, and not all were found among the files that you may change: one may be in a package store. ` +
      'Nothing was written. To change this name alone, first give it a copy of its own: cp -p FILE FILE.new && mv FILE.new FILE',
  );
}

function isSameFile(one: Stats, other: Stats | undefined): boolean {
  return one.ino === other?.ino && one.dev === other.dev;
}
