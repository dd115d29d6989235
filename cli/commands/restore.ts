import type { Checkpoints } from '../../activities/checkpoint/types.js';
import { Memory } from '../../activities/journal/memory.js';
import { checkpointName } from '../../activities/session/snapshots.js';
import { UserError } from '../../activities/system/user-error.js';
import { deliver } from '../../worker/client/deliver.js';
import { findFolder } from '../../worker/client/find.js';
import { withIdleWorkspace } from '../../worker/client/idle-workspace.js';
import { checkpointAfter, withCheckpoints } from '../../worker/client/span.js';
import { goalIn } from '../../worker/client/status.js';
import { count } from '../../workflows/words.js';
import type { Invocation } from '../invocation.js';
import { parseFrom, turnNumber } from '../settings/values.js';
import { changeLines, shortId } from '../views/parts.js';
import { print, printJson, rows } from '../views/terminal.js';
import { visible } from '../views/visible.js';

const LISTED = 20;

export async function restore(invocation: Invocation<{ turn?: string; undo?: boolean }>): Promise<void> {
  const { turn: typed, undo = false, json } = invocation.options;
  if (undo === (typed !== undefined)) throw new UserError('Give either --turn N, where 0 is the start, or --undo.');
  const turn = typed === undefined ? undefined : parseFrom('--turn', typed, turnNumber);
  const folder = await findFolder(invocation, invocation.args[0]);
  const restored = await withIdleWorkspace(folder, 'restore', () =>
    withCheckpoints(folder, async (store) => {
      if (turn !== undefined) await checkpointAfter(store, turn, goalIn(folder).turns);
      const checkpoint = turn === undefined ? await lastUndo(store) : checkpointName(turn);
      const result = await store.restore(checkpoint);
      deliver(folder, { kind: 'restore', checkpoint });
      return result;
    }),
  );
  const outside = [...new Set((await Memory.of(folder.journal).catch(() => undefined))?.commands.outside)];
  if (json) return printJson({ ...restored, outside });

  const { changes, kept, refsMoved } = restored;
  const when = turn === undefined ? 'before the last restore' : turn === 0 ? 'at the start' : `after turn ${turn}`;
  print(
    rows(
      ['Restored', `${count(changes.length, 'file')}, to how things stood ${when}`],
      ['', changeLines(changes, changes.length, LISTED).join('\n')],
      [
        'Left alone',
        kept
          .slice(0, LISTED)
          .map(({ path, reason }) => visible(`${path}: ${reason}`))
          .join('\n'),
      ],
      [
        'Not undone',
        refsMoved
          ? 'Commits and branches have moved since then, and stay as they are: see `git log`.'
          : 'Commits, pushes and whatever else lies outside the files.',
      ],
      ['', outside.map((command) => `$ ${visible(command)}`).join('\n')],
      ['To undo', `goal restore ${shortId(folder.id)} --undo`],
    ),
  );
}

async function lastUndo(store: Checkpoints): Promise<string> {
  const name = (await store.names()).findLast((known) => known.startsWith('undo-'));
  if (name) return name;
  throw new UserError('Nothing has been restored, so there is nothing to undo.');
}
