import { mkdirSync } from 'node:fs';
import { errorMessage } from '../../util/files.js';
import { entriesIn } from '../../util/inspect.js';
import { UserError } from '../../util/user-error.js';
import { Runs } from '../authorship/runs.js';
import { findRoot } from '../disk.js';
import type { Pace } from '../pace.js';
import { parentsOf, type RawPath, toText } from '../raw-paths.js';
import type { Recorder } from '../recorder.js';
import { Batch } from '../git/batch.js';
import { type Commit, listNames, readNotes } from '../git/history.js';
import type { Difference } from '../git/trees.js';
import type { Agreement, Conflicts, FileNote, Restored, RestoreRequest } from '../types.js';
import { WorkspaceFiles } from './files.js';
import { planRestore, type Step } from './plan.js';
import { type Source, sourceOf } from './sources.js';

/** Takes changes back, after saving the files as they are. It changes nothing while a conflict is not agreed to. */
export async function restore(
  recorder: Recorder,
  request: RestoreRequest,
  agreed: Agreement,
  pace: Pace,
): Promise<Conflicts | (Omit<Restored, 'changes'> & { done: Difference[] })> {
  const { objects, workspace, start, head } = recorder;
  if (!start || !head) throw new UserError('The goal has no checkpoint yet, so it has changed nothing.');
  const names = await listNames(objects, pace);
  const runs = new Runs(objects, start);
  const source = await sourceOf(request, { runs, batch: new Batch(objects, pace), start, head, names });
  const { target } = source;

  const leftByFormat1 = !head.runAfter && head.name?.startsWith('undo-') && request.restoredTo?.at(-1);
  if (leftByFormat1) recorder.assumeRestored(leftByFormat1, pace);

  // If the workspace is gone, or empty but for a worktree's `.git` file, restore all of it, whoever deleted it. Nothing can be overwritten.
  const isRebuild = entriesIn(workspace).every((entry) => entry.name === '.git' && entry.isFile());
  mkdirSync(workspace, { recursive: true });
  const only = isRebuild ? undefined : await pathsAtStake(recorder, source);
  const scanned = await recorder.scan(pace, { only, follow: target, by: isRebuild ? 'goal' : undefined });
  const changes = {
    tree: await source.changesUpTo(scanned, 'tree'),
    spare: await source.changesUpTo(scanned, 'spare'),
  };
  const files = workspaceFiles(recorder, [start, target]);
  const draft = await planRestore(objects, { start, target, now: scanned }, changes, files, pace);
  // What is in the way but in no checkpoint is saved too, if it is small.
  const watch = draft
    .filter(({ path, before }) => changes.spare.has(path) || (!before && files.stat(path)?.isFile()))
    .map(({ path }) => path);
  const now = watch.length > 0 ? await recorder.scan(pace, { only: watch, watch }) : scanned;
  const steps = now === scanned ? draft : await planRestore(objects, { start, target, now }, changes, files, pace);

  const conflicts = notesOf(steps.map(({ path, refusal, conflict }) => [path, refusal ? undefined : conflict]));
  const isAgreed = agreed === 'all' || (agreed !== 'nothing' && conflicts.every(({ path }) => agreed.includes(path)));
  if (!isAgreed && !isRebuild) return { conflicts };

  const number = source.undoes ?? names.filter((name) => name.startsWith('undo-')).length + 1;
  const undo = source.undoes ? 'before-undo' : `undo-${number}`;
  const before = await recorder.name(undo, pace);
  const kept = await carryOut(recorder, source, steps, files, pace);
  const touched = [...steps.map(({ path }) => path), ...emptyFoldersAtStake(recorder, source)];
  await recorder.scan(pace, { only: touched, follow: target, by: 'restore' });
  await recorder.name(`${source.undoes ? 'undone' : 'restored'}-${number}`, pace);
  return {
    checkpoint: 'copy' in request ? `copy ${request.copy}` : (target.name ?? ''),
    undo,
    done: steps.filter(({ path }) => !kept.has(path)),
    kept: notesOf([...kept]),
    refsMoved: !('copy' in request) && before.refs !== target.refs,
  };
}

/** All the paths that the restore could touch. Undefined if only a scan of everything can tell, as when a command was cut off. */
async function pathsAtStake(recorder: Recorder, source: Source): Promise<RawPath[] | undefined> {
  const { head, unscanned } = recorder;
  if (!head || source.wasCutOff || [...unscanned].some((author) => author !== 'user')) return undefined;
  const [tree, spare] = [await source.changesUpTo(head, 'tree'), await source.changesUpTo(head, 'spare')];
  return [...tree.keys(), ...spare.keys(), ...emptyFoldersAtStake(recorder, source)];
}

function emptyFoldersAtStake({ objects }: Recorder, { target, left }: Source): RawPath[] {
  const [then, since] = [new Set(readNotes(objects, target).empty), new Set(readNotes(objects, left).empty)];
  return [...then, ...since].filter((folder) => then.has(folder) !== since.has(folder));
}

function workspaceFiles({ objects, workspace }: Recorder, commits: Commit[]): WorkspaceFiles {
  return new WorkspaceFiles(
    findRoot(workspace),
    new Set(commits.flatMap((commit) => readNotes(objects, commit).private)),
  );
}

/** Returns what was left as it is, with the reasons. */
async function carryOut(
  { objects, timeline }: Recorder,
  { target, left }: Source,
  steps: Step[],
  files: WorkspaceFiles,
  pace: Pace,
): Promise<Map<RawPath, string>> {
  const kept = new Map(steps.flatMap(({ path, refusal }) => (refusal ? [[path, refusal]] : [])));
  const attempt = async (path: RawPath, action: () => void): Promise<void> => {
    if (pace.due) await pace.rest();
    try {
      if (!kept.has(path)) action();
    } catch (error) {
      kept.set(path, errorMessage(error));
    }
  };
  const removals = steps.filter(({ after }) => !after);
  for (const { path } of removals) await attempt(path, () => files.remove(path));
  for (const { path, after } of steps) {
    if (after) await attempt(path, () => files.write(path, after.mode, objects.read(after.id)));
  }

  // No tree holds an empty folder, so these are put right by the checkpoints' notes.
  const [then, since] = [readNotes(objects, target), readNotes(objects, left)];
  const isMadeByUser = (folder: RawPath): boolean =>
    !/^(restored|undone)-/.test(left.name ?? '') && timeline.authorAt(files.stat(folder)?.birthtimeMs ?? 0) !== 'goal';
  const spent = new Set([
    ...removals.flatMap(({ path }) => parentsOf(path)),
    ...since.empty.filter((folder) => !isMadeByUser(folder)),
  ]);
  for (const folder of [...then.empty, ...then.ignored]) spent.delete(folder);
  for (const folder of [...spent].sort().reverse()) await attempt(folder, () => files.removeIfEmpty(folder));
  const stayedEmpty = new Set(since.empty);
  for (const folder of then.empty) if (!stayedEmpty.has(folder)) await attempt(folder, () => files.makeFolder(folder));
  return kept;
}

function notesOf(reasons: [RawPath, string | undefined][]): FileNote[] {
  return reasons.flatMap(([path, reason]) => (reason ? [{ path: toText(path), reason }] : []));
}
