import { hash } from 'node:crypto';
import { dirname } from 'node:path';
import { realPath, statOf } from './disk.js';
import { parentsOf, type RawPath } from './raw-paths.js';
import { isUnchanged, type SeenFile, see } from './scan/seen.js';
import type { Batch } from './git/batch.js';
import { type Entry, MODE } from './git/trees.js';

export const MAX_SPARE_BYTES = 2 ** 20;
const MAX_SPARE_FILES = 1000;
/** Of an ignored folder, only that it exists is recorded. */
const FOLDER: SeenFile = { mode: MODE.unkept, id: hash('sha1', 'folder'), stamp: null };

/** The ignored files that are watched from the start. Settings tend to be dotfiles near the top; build output does not. */
export function worthWatching(root: RawPath, ignored: readonly RawPath[]): RawPath[] {
  const rank = (path: RawPath): number => parentsOf(path).length - (/(^|\/)\.[^/]*$/.test(path) ? 100 : 0);
  return ignored
    .filter((path) => !isInGit(path) && statOf(`${root}/${path}`)?.isDirectory() === false)
    .map((path) => ({ path, rank: rank(path) }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MAX_SPARE_FILES)
    .map(({ path }) => path);
}

export const isInGit = (path: RawPath): boolean => /(^|\/)\.git(\/|$)/.test(path);

/** Stores the user's ignored files, such as `.env`. A large one is only noted, so that a change to it can be named. */
export class SpareFiles {
  readonly #seen = new Map<RawPath, SeenFile>();

  async look(root: RawPath, batch: Batch, paths: Iterable<RawPath>): Promise<Map<RawPath, Entry | undefined>> {
    const entries = new Map<RawPath, Entry | undefined>();
    for (const path of paths) {
      if (batch.pace.due) await batch.pace.rest();
      if (batch.full) await batch.flush();
      entries.set(path, await this.#entryOf(`${root}/${path}`, batch));
    }
    return entries;
  }

  async #entryOf(path: RawPath, batch: Batch): Promise<Entry | undefined> {
    const stats = statOf(path);
    const known = this.#seen.get(path);
    if (stats && known && isUnchanged(known, stats)) return known;
    if (!stats || realPath(dirname(path)) !== dirname(path)) return undefined;
    const seen = stats.isDirectory() ? FOLDER : await see(batch, path, stats, { maxBytes: MAX_SPARE_BYTES });
    this.#seen.set(path, seen);
    return seen;
  }
}
