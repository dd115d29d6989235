import { hash } from 'node:crypto';
import { readFileSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { CLOCK_LAG_MS, readLink, readPlain } from '../disk.js';
import type { RawPath } from '../raw-paths.js';
import type { Batch } from '../git/batch.js';
import { publish } from '../git/publish.js';
import { type Entry, MODE } from '../git/trees.js';

export const MAX_KEPT_BYTES = 32 * 2 ** 20;
const CACHE = 'seen.json';

/** A file as a scan found it, with enough of its status to tell that it need not be read again. */
export interface SeenFile extends Entry {
  stamp: [changed: number, modified: number, size: number, inode: number] | null;
}

export interface SeenFolder extends Entry {
  inside: Map<RawPath, Seen>;
}

export type Seen = SeenFile | SeenFolder;

export function isUnchanged({ stamp }: SeenFile, { ctimeMs, mtimeMs, size, ino }: Stats): boolean {
  return stamp !== null && stamp[0] === ctimeMs && stamp[1] === mtimeMs && stamp[2] === size && stamp[3] === ino;
}

/** Stores a file or a link. Of anything that cannot be kept, only its status is recorded. */
export function see(batch: Batch, path: RawPath, stats: Stats, maxBytes = MAX_KEPT_BYTES): SeenFile {
  const stamp: SeenFile['stamp'] = [stats.ctimeMs, stats.mtimeMs, stats.size, stats.ino];
  // Within one tick of the file system's clock, the file could change again and keep its stamp.
  const tickMs = stats.ctimeMs % 10 === 0 ? 2000 : CLOCK_LAG_MS;
  const isSettled = Date.now() - stats.ctimeMs > tickMs;
  const content = stats.isSymbolicLink() ? readLink(path) : readPlain(path, maxBytes);
  if (!content) return { mode: MODE.unkept, id: hash('sha1', stamp.join()), stamp: null };
  const mode = stats.isSymbolicLink() ? MODE.link : stats.mode & 0o100 ? MODE.program : MODE.file;
  return { mode, id: batch.add('blob', content), stamp: isSettled ? stamp : null };
}

/** Saves the next process from reading every file. An outdated copy is still right for the files whose status matches. */
export function saveSeen(folder: string, seen: SeenFolder): Promise<void> {
  return publish(folder, CACHE, JSON.stringify(flatten(seen)));
}

export function loadSeen(folder: string): SeenFolder | undefined {
  try {
    return unflatten(JSON.parse(readFileSync(join(folder, CACHE), 'utf8')) as FlatFolder);
  } catch {
    return undefined;
  }
}

type FlatFolder = Entry & { inside: [RawPath, SeenFile | FlatFolder][] };

function flatten({ mode, id, inside }: SeenFolder): FlatFolder {
  return { mode, id, inside: Array.from(inside, ([name, seen]) => [name, 'inside' in seen ? flatten(seen) : seen]) };
}

function unflatten({ mode, id, inside }: FlatFolder): SeenFolder {
  return { mode, id, inside: new Map(inside.map(([name, seen]) => [name, 'inside' in seen ? unflatten(seen) : seen])) };
}
