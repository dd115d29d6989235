import type { Pace } from '../pace.js';
import { covers, type RawPath } from '../raw-paths.js';
import { type Commit, readNotes } from '../store/history.js';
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

/** What takes the workspace from `now` to `target`. Nothing is deleted or overwritten unless `now` holds a copy. */
export async function planRestore(
  objects: Objects,
  { start, target, now }: Record<'start' | 'target' | 'now', Commit>,
  files: WorkspaceFiles,
  pace: Pace,
): Promise<Step[]> {
  const ignored = new Set([start, target].flatMap((commit) => readNotes(objects, commit).ignored));
  const steps = new Map<RawPath, Step>();
  for (const difference of await compareTrees(objects, now.tree, target.tree, pace)) {
    steps.set(difference.path, { ...difference, refusal: refusalOf(difference, ignored) });
  }

  const findIn = (tree: string | undefined): ReturnType<typeof entryFinder> => entryFinder(objects, tree);
  const [wanted, savedNow, spareNow] = [findIn(target.tree), findIn(now.tree), findIn(now.spare)];
  for (const { path, after } of await compareTrees(objects, undefined, target.spare ?? start.spare, pace)) {
    if (wanted(path)) continue;
    steps.delete(path);
    // A turn's checkpoint does not know its ignored files. The start's copy is better than none, but no better than that.
    const isPresent = files.exists(path);
    if (isPresent && !target.spare) continue;
    const before = spareNow(path) ?? savedNow(path);
    const isSaved = before && before.mode !== MODE.unkept && before.mode !== MODE.folder;
    if (!isSame(before, after))
      steps.set(path, { path, before, after, refusal: isPresent && !isSaved ? UNSAVED_NOW : undefined });
  }
  return [...steps.values()];
}

function refusalOf({ path, before, after }: Difference, ignored: ReadonlySet<RawPath>): string | undefined {
  if (after?.mode === MODE.unkept) return UNSAVED_THEN;
  if (before?.mode === MODE.unkept) return UNSAVED_NOW;
  return !after && covers(ignored, path) ? IGNORED_THEN : undefined;
}
