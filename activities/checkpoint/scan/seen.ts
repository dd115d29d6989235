import { hash } from 'node:crypto';
import { createReadStream, type Stats } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { CLOCK_LAG_MS } from '../../util/inspect.js';
import { readLink, readPlain } from '../disk.js';
import { below, type RawPath } from '../raw-paths.js';
import type { Batch } from '../git/batch.js';
import { publish } from '../git/publish.js';
import { type Entry, MODE } from '../git/trees.js';

export const MAX_KEPT_BYTES = 32 * 2 ** 20;
const CACHE = 'seen.jsonl';
const FILES_A_LINE = 1000;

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
export async function see(
  batch: Batch,
  path: RawPath,
  stats: Stats,
  { maxBytes = MAX_KEPT_BYTES, earlier }: { maxBytes?: number; earlier?: () => string | undefined },
): Promise<SeenFile> {
  const stamp: SeenFile['stamp'] = [stats.ctimeMs, stats.mtimeMs, stats.size, stats.ino];
  // Within one tick of the file system's clock, the file could change again and keep its stamp.
  const tickMs = stats.ctimeMs % 10 === 0 ? 2000 : CLOCK_LAG_MS;
  const isSettled = Date.now() - stats.ctimeMs > tickMs;
  const content = stats.isSymbolicLink() ? readLink(path) : readPlain(path, maxBytes);
  if (!content) return { mode: MODE.unkept, id: hash('sha1', stamp.join()), stamp: null };
  const mode = stats.isSymbolicLink() ? MODE.link : stats.mode & 0o100 ? MODE.program : MODE.file;
  return { mode, id: await batch.addVersion('blob', content, earlier), stamp: isSettled ? stamp : null };
}

/** Saves the next process from reading every file. An outdated copy is still right for the files whose status matches. */
export function saveSeen(folder: string, seen: SeenFolder): Promise<void> {
  return publish(folder, CACHE, linesOf('', seen));
}

export async function loadSeen(folder: string): Promise<SeenFolder | undefined> {
  const folders = new Map<RawPath, SeenFolder>();
  const input = createReadStream(join(folder, CACHE));
  try {
    for await (const line of createInterface({ input })) {
      const [path, id, files] = JSON.parse(line) as Line;
      const seen = folders.get(path) ?? { mode: MODE.folder, id, inside: new Map() };
      const slash = path.lastIndexOf('/');
      if (path) folders.get(path.slice(0, Math.max(0, slash)))?.inside.set(path.slice(slash + 1), seen);
      folders.set(path, seen);
      for (const [name, mode, blob, stamp] of files) seen.inside.set(name, { mode, id: blob, stamp });
    }
  } catch {
    return undefined;
  } finally {
    input.destroy();
  }
  return folders.get('');
}

/** Some of a folder's files. Lines are short, so that other goals can run between them. */
type Line = [folder: RawPath, tree: string, files: [RawPath, Entry['mode'], string, SeenFile['stamp']][]];

function* linesOf(path: RawPath, { id, inside }: SeenFolder): Generator<string> {
  const folders: [RawPath, SeenFolder][] = [];
  const files: Line[2] = [];
  const line = (): string => `${JSON.stringify([path, id, files.splice(0)] satisfies Line)}\n`;
  for (const [name, seen] of inside) {
    if ('inside' in seen) folders.push([name, seen]);
    else if (files.push([name, seen.mode, seen.id, seen.stamp]) === FILES_A_LINE) yield line();
  }
  yield line();
  for (const [name, seen] of folders) yield* linesOf(below(path, name), seen);
}
