import { basename, dirname, resolve } from 'node:path';
import { isWithin } from '../util/files.js';
import { realPath, rootOf, statOf } from './disk.js';
import { covers, type RawPath, toRaw } from './raw-paths.js';
import { type Commit, readNotes } from './git/history.js';
import type { Objects } from './git/objects.js';
import { entryFinder } from './git/trees.js';

/** Tells whether a path was there at the start. For one that the checkpoint left out, its birth time decides. */
export function presenceAt(objects: Objects, start: Commit, workspace: string): (absolutePath: string) => boolean {
  const notes = readNotes(objects, start);
  const [ignored, empty] = [new Set(notes.ignored), new Set(notes.empty)];
  const find = entryFinder(objects, start.tree);
  const root = rootOf(workspace);
  return (absolutePath) => {
    const absolute = resolveFolders(toRaw(resolve(absolutePath)));
    if (isWithin(root, absolute)) {
      const path = absolute.slice(root.length + 1);
      if (!path || find(path) || ignored.has(path) || empty.has(path)) return true;
      if (!covers(ignored, path)) return false;
    }
    const stats = statOf(absolute);
    return stats !== undefined && stats.birthtimeMs <= start.takenAt;
  };
}

/** The last part stays as it is: removing a link does not touch what it points to. */
export function resolveFolders(path: RawPath): RawPath {
  return resolve(realPath(dirname(path)) ?? dirname(path), basename(path));
}
