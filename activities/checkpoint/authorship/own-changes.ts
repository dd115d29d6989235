import { isBinary } from '../../util/files.js';
import type { RawPath } from '../raw-paths.js';
import type { Batch } from '../git/batch.js';
import { type Commit, writeCommit } from '../git/history.js';
import { type Entry, fileFinder, isSame, MODE, updateTree } from '../git/trees.js';
import { mergeLines } from './merge.js';
import { isGoals, type Layer, type Runs } from './runs.js';

/** What the goal did to one file. */
export interface OwnChange {
  /** The file without the goal's changes, as of the goal's last one. */
  before: Entry | undefined;
  /** The file as the goal left it. */
  after: Entry | undefined;
  /** The user had a hand in it too, or may have had. */
  isShared: boolean;
}

const MAX_MERGED_BYTES = 2 ** 20;

/** The goal's changes between two commits. Those that may be the user's are among them, marked as shared. */
export async function ownChanges(
  runs: Runs,
  [from, to]: [Commit, Commit],
  layer: Layer,
  batch: Batch,
): Promise<Map<RawPath, OwnChange>> {
  const changes = new Map<RawPath, OwnChange>();
  for (const run of runs.between(from, to).filter(isGoals)) {
    for (const { path, before: found, after } of await runs.changesIn(run, layer, batch.pace)) {
      if (batch.pace.due) await batch.pace.rest();
      const known = changes.get(path);
      const earlier = known && (known.isShared || !isSame(known.before, known.after)) ? known : undefined;
      const isShared = run.by === 'uncertain' || (!!earlier && (earlier.isShared || !isSame(earlier.after, found)));
      // The user agreed to lose their part to a restore. Its undo brings that part back, so the file stays shared.
      if (run.by === 'restore') changes.set(path, { before: earlier ? earlier.before : found, after, isShared });
      else {
        const before = earlier ? withoutOwnChange(earlier, found, batch) : found;
        changes.set(path, { before, after, isShared: isShared && !isSame(before, after) });
      }
    }
  }
  for (const [path, { before, after }] of changes) if (isSame(before, after)) changes.delete(path);
  return changes;
}

/** A commit like `to`, but with the goal's changes since `from` taken out. A diff from it shows the goal's work alone. */
export async function withoutGoal(runs: Runs, from: Commit, to: Commit, batch: Batch): Promise<Commit> {
  if (!runs.between(from, to).some(({ by }) => by === 'user')) return from;
  const find = fileFinder(batch.objects, to.tree);
  const files = new Map<RawPath, Entry | undefined>();
  for (const [path, change] of await ownChanges(runs, [from, to], 'tree', batch)) {
    if (batch.pace.due) await batch.pace.rest();
    files.set(path, withoutOwnChange(change, find(path), batch));
  }
  const { notes, refs, takenAt } = from;
  const tree = await updateTree(batch, to.tree, files);
  const commit = writeCommit(batch, { tree, notes, refs, takenAt, name: null, by: 'nobody', changedAt: null }, from);
  await batch.flush();
  return commit;
}

/** The present file with the goal's change taken out, and with what the user has done to it since left in. */
function withoutOwnChange({ before, after }: OwnChange, present: Entry | undefined, batch: Batch): Entry | undefined {
  if (isSame(present, after) || isSame(present, before)) return before;
  if (!present || !after) return present;
  const [base, one, other] = [after, before, present].map((entry) => textOf(entry, batch));
  const merged =
    base === undefined || one === undefined || other === undefined ? undefined : mergeLines(base, one, other);
  if (merged === undefined || (merged === '' && !before)) return before;
  const mode = before && present.mode === after.mode ? before.mode : present.mode;
  return { mode, id: batch.add('blob', Buffer.from(merged, 'latin1')) };
}

/** As bytes, so that any encoding comes back as it was. Undefined for what cannot be merged by lines. */
function textOf(entry: Entry | undefined, { objects }: Batch): string | undefined {
  if (!entry) return '';
  if (entry.mode !== MODE.file && entry.mode !== MODE.program) return undefined;
  const content = objects.readUpTo(entry.id, MAX_MERGED_BYTES);
  return !content || isBinary(content) ? undefined : content.toString('latin1');
}
