import { isBinary } from '../util/files.js';
import { readCommit } from './git/history.js';
import type { Objects } from './git/objects.js';
import { fileFinder, MODE } from './git/trees.js';
import { toRaw } from './raw-paths.js';

/** A file's text; undefined if it is absent, binary or over 1 MB. */
export type ReadFile = (path: string) => string | undefined;

const MAX_READ_BYTES = 2 ** 20;

export function filesAt(objects: Objects, commit: string): ReadFile {
  const find = fileFinder(objects, readCommit(objects, commit).tree);
  return (path) => {
    const entry = find(toRaw(path));
    if (!entry || entry.mode === MODE.unkept) return undefined;
    const content = objects.readUpTo(entry.id, MAX_READ_BYTES);
    return !content || isBinary(content) ? undefined : content.toString();
  };
}
