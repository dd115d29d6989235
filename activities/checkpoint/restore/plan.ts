import type { Stats } from 'node:fs';
import { CLOCK_LAG_MS } from '../disk.js';
import type { Pace } from '../pace.js';
import { covers, type RawPath } from '../raw-paths.js';
import { type Commit, readInodes, readNotes } from '../store/history.js';
import type { Objects } from '../store/objects.js';
import { compareTrees, type Difference, entryFinder, isSame, MODE } from '../store/trees.js';
import type { WorkspaceFiles } from './files.js';

export interface Step extends Difference {
  /** Why the path must be left as it is. */
  refusal?: string | undefined;
}

const UNSAVED_NOW = 'it is too large or unreadable, so this could not be undone; move it away and restore again';
const UNSAVED_THEN = 'it was too large or unreadable at that checkpoint, so there is no copy';
const IGNORED_THEN = 'it was there already, as an ignored file';
const MOVED_IN = 'it is older than the goal and was moved here from a place that no checkpoint covers';

type Commits = Record<'start' | 'target' | 'now', Commit>;

/** What takes the workspace from `now` to `target`. Nothing is deleted or overwritten unless `now` holds a copy. */
export async function planRestore(
  objects: Objects,
  commits: Commits,
  files: WorkspaceFiles,
  pace: Pace,
): Promise<Step[]> {
  const { start, target, now } = commits;
  const differences = await compareTrees(objects, now.tree, target.tree, pace);
  const refusalOf = refusals(objects, commits, differences, files);
  const steps = new Map<RawPath, Step>();
  for (const difference of differences) {
    if (pace.due) await pace.rest();
    steps.set(difference.path, { ...difference, refusal: refusalOf(difference) });
  }

  const wanted = entryFinder(objects, target.tree);
  const copies = [now.spare, now.tree].map((tree) => entryFinder(objects, tree));
  for (const { path, after } of await compareTrees(objects, undefined, target.spare ?? start.spare, pace)) {
    if (wanted(path)) continue;
    steps.delete(path);
    const isPresent = files.stat(path) !== undefined;
    // A turn's checkpoint has no ignored files of its own: the start's copies only stand in for missing ones.
    if (isPresent && !target.spare) continue;
    const before = copies.map((find) => find(path)).find((copy) => copy && copy.mode !== MODE.folder);
    const refusal = isPresent && (!before || before.mode === MODE.unkept) ? UNSAVED_NOW : undefined;
    if (!isSame(before, after)) steps.set(path, { path, before, after, refusal });
  }
  return [...steps.values()];
}

function refusals(
  objects: Objects,
  { start, target }: Commits,
  differences: Difference[],
  files: WorkspaceFiles,
): (difference: Difference) => string | undefined {
  const ignored = new Set([start, target].flatMap((commit) => readNotes(objects, commit).ignored));
  const unsaved = new Set(differences.filter(({ after }) => after?.mode === MODE.unkept).map(({ path }) => path));
  const inodes = new Set(readInodes(objects, start));
  // A birth time of 0 means that the file system keeps none.
  const isOld = ({ birthtimeMs }: Stats): boolean => birthtimeMs > 0 && birthtimeMs < start.takenAt - CLOCK_LAG_MS;
  return ({ path, before, after }) => {
    if (covers(unsaved, path)) return UNSAVED_THEN;
    if (before?.mode === MODE.unkept) return UNSAVED_NOW;
    if (after) return undefined;
    if (covers(ignored, path)) return IGNORED_THEN;
    const stats = files.stat(path);
    return stats?.isFile() && isOld(stats) && !inodes.has(stats.ino) ? MOVED_IN : undefined;
  };
}
