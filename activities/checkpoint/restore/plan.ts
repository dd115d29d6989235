import type { Stats } from 'node:fs';
import { CLOCK_LAG_MS } from '../../util/inspect.js';
import type { OwnChange } from '../authorship/own-changes.js';
import type { Layer } from '../authorship/runs.js';
import type { Pace } from '../pace.js';
import { covers, type RawPath } from '../raw-paths.js';
import { type Commit, readInodes, readNotes } from '../git/history.js';
import type { Objects } from '../git/objects.js';
import { type Difference, fileFinder, isSame, MODE } from '../git/trees.js';
import type { WorkspaceFiles } from './files.js';

export interface Step extends Difference {
  /** Why the path must be left as it is. */
  refusal?: string | undefined;
  /** Why the user must agree first. */
  conflict?: string | undefined;
}

const UNSAVED_NOW = 'it is too large or unreadable, so this could not be undone; move it away and restore again';
const UNSAVED_THEN = 'it was too large, unreadable or an ignored folder at that checkpoint, so there is no copy';
const IGNORED_THEN = 'it was there already, as an ignored file';
const MOVED_IN = 'it is older than the goal and was moved here from a place that no checkpoint covers';
const CHANGED_SINCE = 'it has changed since';
const SHARED = 'some of its changes may be yours';

type Commits = Record<'start' | 'target' | 'now', Commit>;

/** The steps that take these changes back. Nothing is deleted or overwritten unless `now` holds a copy. */
export async function planRestore(
  objects: Objects,
  commits: Commits,
  changes: Record<Layer, Map<RawPath, OwnChange>>,
  files: WorkspaceFiles,
  pace: Pace,
): Promise<Step[]> {
  const { start, now } = commits;
  const [inTree, inSpare] = [fileFinder(objects, now.tree), fileFinder(objects, now.spare)];
  const wasWatched = fileFinder(objects, start.spare);
  // An ignored file that was added to git since is new to the tree, but it is not new.
  const ofTree = [...changes.tree].filter(([path, { before }]) => before || !wasWatched(path));
  const reverted = new Map([...changes.spare, ...ofTree]);
  const refusalOf = refusals(objects, commits, reverted, files);
  const steps: Step[] = [];
  for (const [path, { before, after, isShared }] of reverted) {
    if (pace.due) await pace.rest();
    const present = (changes.spare.has(path) && inSpare(path)) || (inTree(path) ?? inSpare(path));
    if (isSame(present, before)) continue;
    const difference = { path, before: present, after: before };
    const conflict = isSame(present, after) ? isShared && SHARED : CHANGED_SINCE;
    steps.push({ ...difference, refusal: refusalOf(difference), conflict: conflict || undefined });
  }
  return steps.sort((a, b) => (a.path < b.path ? -1 : 1));
}

function refusals(
  objects: Objects,
  { start, target }: Commits,
  reverted: Map<RawPath, OwnChange>,
  files: WorkspaceFiles,
): (difference: Difference) => string | undefined {
  const ignored = new Set([start, target].flatMap((commit) => readNotes(objects, commit).ignored));
  const unsaved = new Set([...reverted].flatMap(([path, { before }]) => (before?.mode === MODE.unkept ? [path] : [])));
  const inodes = new Set(readInodes(objects, start));
  // A birth time of 0 means that the file system keeps none.
  const isOld = ({ birthtimeMs }: Stats): boolean => birthtimeMs > 0 && birthtimeMs < start.takenAt - CLOCK_LAG_MS;
  const wasWatched = fileFinder(objects, start.spare);
  return ({ path, before, after }) => {
    const stats = files.stat(path);
    if (covers(unsaved, path)) return UNSAVED_THEN;
    if (before?.mode === MODE.unkept || (!before && stats && !stats.isDirectory())) return UNSAVED_NOW;
    if (after || wasWatched(path)) return undefined;
    if (covers(ignored, path)) return IGNORED_THEN;
    return stats?.isFile() && isOld(stats) && !inodes.has(stats.ino) ? MOVED_IN : undefined;
  };
}
