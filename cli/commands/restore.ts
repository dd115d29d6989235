import { relative, resolve } from 'node:path';
import type { FileNote, Restored } from '../../activities/checkpoint/types.js';
import type { GoalFolder } from '../../activities/store/goal-folder.js';
import { UserError } from '../../activities/util/user-error.js';
import { findFolder } from '../goals/find.js';
import { type Doubts, restoreGoal, type Wanted } from '../goals/restore.js';
import { withCheckpoints } from '../goals/checkpoints.js';
import { goalIn } from '../goals/status.js';
import { count, shortId } from '../../workflows/words.js';
import type { Invocation } from '../invocation.js';
import { askYesNo, canPrompt } from '../views/prompt.js';
import { parseFrom, turnNumber } from '../settings/values.js';
import { copyLine } from '../views/copies.js';
import { changeLines } from '../views/parts.js';
import { print, printJson, remark, rows } from '../views/terminal.js';
import { visible, visibleLine } from '../views/visible.js';

const LISTED = 20;

interface Options {
  turn?: string;
  undo?: boolean;
  force?: boolean;
  copies?: boolean;
  copy?: string;
  file?: string;
}

export async function restore(invocation: Invocation<Options>): Promise<void> {
  const { turn, undo, copies, copy, force, json = false, file: typedFile } = invocation.options;
  if ([turn, undo, copies, copy].filter((given) => given !== undefined).length !== 1)
    throw new UserError('Give either --turn N, where 0 is the start, or --undo, --copies or --copy ID.');
  if (typedFile !== undefined && !copies && copy === undefined)
    throw new UserError('--file goes with --copies or --copy.');
  const number = turn === undefined ? undefined : parseFrom('--turn', turn, turnNumber);
  const folder = await findFolder(invocation, invocation.args[0]);
  const file = typedFile && relative(goalIn(folder).settings.workspace, resolve(invocation.cwd, typedFile));
  if (copies) return listCopies(folder, file, json);

  const wanted: Wanted =
    number === undefined ? (copy === undefined ? { undo: true } : { copy, file }) : { turn: number };
  let result = await restoreGoal(folder, wanted, force ? 'all' : { conflicts: [], branch: null });
  // More may change while the user is asked, and then they are asked again.
  while ('conflicts' in result) {
    if (json) printJson({ restored: false, ...result });
    if (json || !canPrompt())
      throw new UserError(
        `${doubtsText(result)}\nNothing was restored. Add --force to go ahead; \`--undo\` would reverse it.`,
      );
    remark(doubtsText(result));
    if (!(await askYesNo('Restore anyway? `--undo` would reverse it.'))) throw new UserError('Nothing was restored.');
    result = await restoreGoal(folder, wanted, result);
  }
  if (json) printJson({ restored: true, ...result });
  else print(restoredText(folder, wanted, result));
}

async function listCopies(folder: GoalFolder, file: string | undefined, json: boolean): Promise<void> {
  const copies = await withCheckpoints(folder, async (store) => {
    // The worker saves the goal's own changes only at the end of a turn.
    if (folder.isActive && (await store.find('start'))) await store.scan().catch(() => undefined);
    return store.copies(file);
  });
  if (json) return printJson(copies);
  if (copies.length === 0) {
    return remark(
      file
        ? `No earlier version of ${visible(file)} is saved.`
        : 'Nothing that is known to be yours was lost. `--copies --file PATH` lists every saved version of one file.',
    );
  }
  print(copies.map(copyLine).join('\n'));
  remark(`\`goal restore ${shortId(folder.id)} --copy ID${file ? ' --file PATH' : ''}\` puts one back.`);
}

function doubtsText({ branch, conflicts }: Doubts): string {
  const files =
    conflicts.length > 0 &&
    `Restoring would overwrite or delete what may be your work:\n${noteLines(conflicts, Infinity)}`;
  return [branch && visible(branch), files].filter(Boolean).join('\n');
}

function restoredText(folder: GoalFolder, wanted: Wanted, restored: Restored & { outside: string[] }): string {
  const { changes, kept, refsMoved, outside } = restored;
  const notUndone = refsMoved
    ? 'Commits and branches have moved since then, and stay as they are: see `git log`.'
    : 'Commits, pushes and whatever else lies outside the files.';
  return rows(
    ['Restored', `${count(changes.length, 'file')}, ${originText(wanted)}`],
    ['', changeLines(changes, changes.length, LISTED).join('\n')],
    ['Left alone', noteLines(kept, LISTED)],
    ['Not undone', 'turn' in wanted && [notUndone, ...outside.map((command) => `$ ${visible(command)}`)].join('\n')],
    ['To undo', !('undo' in wanted) && `goal restore ${shortId(folder.id)} --undo`],
  );
}

function originText(wanted: Wanted): string {
  if ('copy' in wanted) return 'from the copy';
  if ('undo' in wanted) return 'to how things stood before the last restore';
  return `to how things stood ${wanted.turn === 0 ? 'at the start' : `after turn ${wanted.turn}`}`;
}

function noteLines(notes: FileNote[], max: number): string {
  const lines = notes.slice(0, max).map(({ path, reason }) => visibleLine(`${path}: ${reason}`));
  return [...lines, ...(notes.length > max ? [`and ${notes.length - max} more`] : [])].join('\n');
}
