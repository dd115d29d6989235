import type { Agreement, Conflicts, Restored, RestoreRequest } from '../../activities/checkpoint/types.js';
import type { GoalFolder } from '../../activities/home/goal-folder.js';
import { readGrants } from '../../activities/home/grants.js';
import { Memory } from '../../activities/journal/memory.js';
import { branchText, currentBranch } from '../../activities/session/branch.js';
import { checkpointName } from '../../activities/session/snapshots.js';
import { deliver } from './deliver.js';
import { withIdleWorkspace } from './idle-workspace.js';
import { checkpointAfter, withCheckpoints } from './span.js';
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
  const memory = await Memory.of(folder.journal).catch(() => undefined);
  return withIdleWorkspace(folder, 'restore', () =>
    withCheckpoints(folder, async (store) => {
      const { turns, brief } = goalIn(folder);
      if ('turn' in wanted) await checkpointAfter(store, wanted.turn, turns);
      const branch = 'copy' in wanted ? null : otherBranch(memory?.branch.name, currentBranch(brief.workspace));
      const request = requestFor(wanted, folder);
      const paths: Agreement = agreed === 'all' ? agreed : agreed.conflicts.map(({ path }) => path);
      const result = await store.restore(request, agreed === 'all' || agreed.branch === branch ? paths : 'nothing');
      if ('conflicts' in result) return { ...result, branch };
      deliver(folder, { kind: 'restore', checkpoint: result.checkpoint });
      return { ...result, outside: [...new Set(memory?.commands.outside)] };
    }),
  );
}

function requestFor(wanted: Wanted, folder: GoalFolder): RestoreRequest {
  const restoredTo = readGrants(folder.path, 0).flatMap((grant) =>
    grant.kind === 'restore' ? [grant.checkpoint] : [],
  );
  return { ...('turn' in wanted ? { checkpoint: checkpointName(wanted.turn) } : wanted), restoredTo };
}

function otherBranch(goals: string | null | undefined, now: string | null | undefined): string | null {
  if (goals === undefined || now === undefined || goals === now) return null;
  return `The goal worked on ${branchText(goals)}, and the checkout is now on ${branchText(now)}.`;
}
