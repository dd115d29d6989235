import type { Agreement, Conflicts, Restored, RestoreRequest } from '../../activities/checkpoint/types.js';
import type { GoalFolder } from '../../activities/store/goal-folder.js';
import { readActions } from '../../activities/store/actions.js';
import { JournalState } from '../../activities/journal/state.js';
import { Checkout } from '../../activities/checkpoint/scan/repository.js';
import { branchText } from '../../activities/tools/workspace/branch.js';
import { checkpointName } from '../../activities/store/checkpoints.js';
import { deliver } from '../../activities/store/inbox.js';
import { withIdleWorkspace } from './idle-workspace.js';
import { checkpointAfter, withCheckpoints } from './checkpoints.js';
import { goalIn } from './status.js';

export type Wanted = { turn: number } | { copy: string; file?: string } | { undo: true };

/** What the user must agree to before a restore goes ahead. */
export interface Doubts extends Conflicts {
  /** Set if the checkout is not on the goal's branch. */
  branch: string | null;
}

/** Changes nothing unless `agreed` covers every doubt. */
export async function restoreGoal(
  folder: GoalFolder,
  wanted: Wanted,
  agreed: Doubts | 'all',
): Promise<Doubts | (Restored & { outside: string[] })> {
  const state = await JournalState.of(folder.journal).catch(() => undefined);
  return withIdleWorkspace(folder, 'restore', () =>
    withCheckpoints(folder, async (store) => {
      const { turns, settings } = goalIn(folder);
      if ('turn' in wanted) await checkpointAfter(store, wanted.turn, turns);
      const branch =
        'copy' in wanted ? null : otherBranch(state?.branch.name, new Checkout(settings.workspace).branch());
      const request = requestFor(wanted, folder);
      const paths: Agreement = agreed === 'all' ? agreed : agreed.conflicts.map(({ path }) => path);
      const result = await store.restore(request, agreed === 'all' || agreed.branch === branch ? paths : 'nothing');
      if ('conflicts' in result) return { ...result, branch };
      deliver(folder, { kind: 'restore', checkpoint: result.checkpoint });
      return { ...result, outside: [...new Set(state?.commands.outside)] };
    }),
  );
}

function requestFor(wanted: Wanted, folder: GoalFolder): RestoreRequest {
  const restoredTo = readActions(folder.path).flatMap((action) =>
    action.kind === 'restore' ? [action.checkpoint] : [],
  );
  return { ...('turn' in wanted ? { checkpoint: checkpointName(wanted.turn) } : wanted), restoredTo };
}

function otherBranch(goals: string | null | undefined, now: string | null | undefined): string | null {
  if (goals === undefined || now === undefined || goals === now) return null;
  return `The goal worked on ${branchText(goals)}, and the checkout is now on ${branchText(now)}.`;
}
