import { mkdirSync } from 'node:fs';
import { errorMessage } from '../../system/files.js';
import { UserError } from '../../system/user-error.js';
import { findRoot } from '../disk.js';
import type { Pace } from '../pace.js';
import { parentsOf, type RawPath, toText } from '../raw-paths.js';
import type { Recorder } from '../recorder.js';
import { findCommit, listNames, readNotes } from '../store/history.js';
import { compareTrees, type Difference } from '../store/trees.js';
import type { Restored } from '../types.js';
import { WorkspaceFiles } from './files.js';
import { planRestore, type Step } from './plan.js';

/** Puts the files back as they were at a checkpoint, after saving them as they are. */
export async function restore(
  recorder: Recorder,
  name: string,
  pace: Pace,
): Promise<Omit<Restored, 'changes'> & { done: Difference[] }> {
  const { objects, workspace } = recorder;
  const names = await listNames(objects, pace);
  const target = findCommit(objects, name);
  if (!target) {
    const choice = names.length > 0 ? `The latest are: ${names.slice(-8).join(', ')}.` : 'None has been taken yet.';
    throw new UserError(`There is no checkpoint named ${JSON.stringify(name)}. ${choice}`);
  }
  const start = findCommit(objects, 'start') ?? target;
  const undo = `undo-${names.filter((taken) => taken.startsWith('undo-')).length + 1}`;
  mkdirSync(workspace, { recursive: true });
  const spare = new Set((await compareTrees(objects, undefined, start.spare, pace)).map(({ path }) => path));
  const now = await recorder.record(undo, pace, { target, spare: [...spare] });

  const notes = readNotes(objects, target);
  const privateSpare = readNotes(objects, start).private.filter((path) => spare.has(path));
  const files = new WorkspaceFiles(findRoot(workspace), new Set([...notes.private, ...privateSpare]));
  const steps = await planRestore(objects, { start, target, now }, files, pace);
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
  for (const folder of spentFolders(removals, readNotes(objects, now).empty, [...notes.empty, ...notes.ignored])) {
    await attempt(folder, () => files.removeIfEmpty(folder));
  }
  for (const folder of notes.empty) await attempt(folder, () => files.makeFolder(folder));
  return {
    undo,
    done: steps.filter(({ path }) => !kept.has(path)),
    kept: Array.from(kept, ([path, reason]) => ({ path: toText(path), reason })),
    refsMoved: now.refs !== target.refs,
  };
}

/** The folders that may have nothing left in them and were not there before, deepest first. */
function spentFolders(removals: Step[], emptyNow: RawPath[], thereBefore: RawPath[]): RawPath[] {
  const folders = new Set([...removals.flatMap(({ path }) => parentsOf(path)), ...emptyNow]);
  for (const folder of thereBefore) folders.delete(folder);
  return [...folders].sort().reverse();
}
