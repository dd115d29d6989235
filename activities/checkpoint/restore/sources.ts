import { UserError } from '../../util/user-error.js';
import { copyId, replacedVersions, type Version, versionsOf } from '../authorship/copies.js';
import { type OwnChange, ownChanges } from '../authorship/own-changes.js';
import type { Layer, Runs } from '../authorship/runs.js';
import { type RawPath, toRaw } from '../raw-paths.js';
import type { Batch } from '../git/batch.js';
import { type Commit, findCommit } from '../git/history.js';
import { fileFinder } from '../git/trees.js';
import type { RestoreRequest } from '../types.js';

/** What a restore is to take back. */
export interface Source {
  /** The checkpoint to go back to, and the one that the goal or the last restore left. */
  target: Commit;
  left: Commit;
  changesUpTo(now: Commit, layer: Layer): Promise<Map<RawPath, OwnChange>>;
  /** The restore that this one reverses. */
  undoes?: number;
  /** That restore was cut off, so no checkpoint says what it changed. */
  wasCutOff?: boolean;
}

interface History {
  runs: Runs;
  batch: Batch;
  start: Commit;
  head: Commit;
  /** Of all checkpoints, oldest first. */
  names: string[];
}

export async function sourceOf(request: RestoreRequest, history: History): Promise<Source> {
  if ('checkpoint' in request) return checkpointSource(request.checkpoint, history);
  if ('copy' in request) return copySource(await findVersion(request, history), history);
  return undoSource(request.restoredTo ?? [], history);
}

function checkpointSource(name: string, { runs, batch, names }: History): Source {
  const target = findCommit(batch.objects, name);
  if (!target) {
    const choice = names.length > 0 ? `The latest are: ${names.slice(-8).join(', ')}.` : 'None has been taken yet.';
    throw new UserError(`There is no checkpoint named ${JSON.stringify(name)}. ${choice}`);
  }
  const left = findCommit(batch.objects, names.findLast((each) => !/^(undo-|verify)/.test(each)) ?? name) ?? target;
  return { target, left, changesUpTo: (now, layer) => ownChanges(runs, [target, now], layer, batch) };
}

/** Restore N lies between the checkpoints `undo-N` and `restored-N`, and `undone-N` says that it has been reversed. */
function undoSource(restoredTo: readonly string[], { runs, batch, names }: History): Source {
  const { objects, pace } = batch;
  const numbers = names.flatMap((name) => (name.startsWith('undo-') ? [Number(name.slice('undo-'.length))] : []));
  const undoes = numbers.findLast((number) => !names.includes(`undone-${number}`));
  const target = findCommit(objects, `undo-${undoes}`);
  if (undoes === undefined || !target) {
    throw new UserError(
      `${numbers.length > 0 ? 'Every restore has been undone' : 'Nothing has been restored'}, so there is nothing to undo.`,
    );
  }
  // A restore of format 1 has no `restored-N`, nor has one that was cut off.
  const left = findCommit(objects, `restored-${undoes}`) ?? findCommit(objects, restoredTo[undoes - 1] ?? '');
  const changesUpTo: Source['changesUpTo'] = async (now, layer) => {
    const differences =
      left && !left[layer] ? [] : await runs.changesIn({ from: target, to: left ?? now }, layer, pace);
    return new Map(differences.map(({ path, before, after }) => [path, { before, after, isShared: !left }]));
  };
  return { target, left: left ?? target, changesUpTo, undoes, wasCutOff: !left };
}

function copySource({ path, entry, layer: itsLayer }: Version, { batch, head }: History): Source {
  const changesUpTo: Source['changesUpTo'] = async (now, layer) => {
    const after = fileFinder(batch.objects, now[layer])(path);
    return new Map(layer === itsLayer ? [[path, { before: entry, after, isShared: false }]] : []);
  };
  return { target: head, left: head, changesUpTo };
}

async function findVersion({ copy, file }: { copy: string; file?: string }, history: History): Promise<Version> {
  const { runs, batch, start, head } = history;
  const versions = await (file === undefined
    ? replacedVersions(runs, batch.objects, start, head, batch.pace)
    : versionsOf(toRaw(file), runs, batch.objects, head, batch.pace));
  const version = versions.find((each) => copyId(each) === copy.trim().toLowerCase());
  if (version) return version;
  throw new UserError(
    `There is no copy ${JSON.stringify(copy)}. \`goal restore --copies\` lists them; one that was listed with --file needs that --file here too.`,
  );
}
