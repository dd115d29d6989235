import { statOf } from './disk.js';
import { parentsOf, type RawPath } from './raw-paths.js';
import { see } from './scan/seen.js';
import type { Batch } from './store/batch.js';
import { type Entry, MODE, writeFiles } from './store/trees.js';

const MAX_SPARE_BYTES = 2 ** 20;
const MAX_SPARE_FILES = 1000;

/** Stores the small files among ignored `paths`, such as `.env`, in a tree that no diff reads. */
export async function saveSpare(root: RawPath, batch: Batch, paths: readonly RawPath[]): Promise<string> {
  // Settings tend to be dotfiles near the top; build output does not.
  const ranked = paths.map((path) => ({
    path,
    rank: parentsOf(path).length - (/(^|\/)\.[^/]*$/.test(path) ? 100 : 0),
  }));
  const files = new Map<RawPath, Entry>();
  for (const { path } of ranked.sort((a, b) => a.rank - b.rank)) {
    if (files.size === MAX_SPARE_FILES) break;
    if (batch.pace.due) await batch.pace.rest();
    if (batch.full) await batch.flush();
    const stats = statOf(`${root}/${path}`);
    if (!stats || stats.isDirectory() || stats.size > MAX_SPARE_BYTES || /(^|\/)\.git$/.test(path)) continue;
    const entry = see(batch, `${root}/${path}`, stats);
    if (entry.mode !== MODE.unkept) files.set(path, entry);
  }
  return writeFiles(batch, files);
}
