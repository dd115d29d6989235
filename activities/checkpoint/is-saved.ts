import { namesIn, statOf } from './disk.js';
import { below, type RawPath } from './raw-paths.js';
import { generatedRules, ignores, readExcludes, rulesIn } from './scan/ignore-rules.js';
import { MAX_KEPT_BYTES } from './scan/seen.js';
import { Tracked } from './scan/tracked.js';
import { isInGit, MAX_SPARE_BYTES } from './spare.js';
import { type Commit, readNotes } from './git/history.js';
import type { Objects } from './git/objects.js';
import { fileFinder } from './git/trees.js';

/** Whether a checkpoint can hold the file as it is now. Without commits, it answers for a goal that would start now. */
export async function isSaved(
  root: RawPath,
  path: RawPath,
  objects: Objects,
  { start, head }: { start?: Commit | undefined; head?: Commit | undefined },
): Promise<boolean> {
  const size = statOf(`${root}/${path}`)?.size ?? 0;
  if (size > MAX_KEPT_BYTES || isInGit(path)) return false;
  if (fileFinder(objects, head?.tree)(path)) return true;
  if (fileFinder(objects, head?.spare ?? start?.spare)(path)) return size <= MAX_SPARE_BYTES;

  const notes = start && readNotes(objects, start);
  let rules = generatedRules(notes?.excludes ?? (await readExcludes(root)));
  let reached = '';
  for (const name of path.split('/')) {
    rules = rulesIn(root, reached, namesIn(below(root, reached)) ?? [], rules);
    reached = below(reached, name);
    if (!notes?.ignored.includes(reached) && !ignores(rules, reached, reached !== path)) continue;
    if (start) return false;
    return (reached === path && size <= MAX_SPARE_BYTES) || (await new Tracked().in(root, '')).has(path);
  }
  return true;
}
