import type { Checkpoint, Checkpoints } from '../../activities/checkpoint/types.js';
import type { GoalFolder } from '../../activities/store/goal-folder.js';
import { checkpointName, checkpointsOf } from '../../activities/store/checkpoints.js';
import { UserError } from '../../activities/util/user-error.js';
import { goalIn } from './status.js';

export async function withCheckpoints<T>(folder: GoalFolder, work: (store: Checkpoints) => Promise<T>): Promise<T> {
  const store = checkpointsOf(folder, goalIn(folder).settings.workspace);
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

/** Gives `work` the two commits around one turn, or else around the whole goal: to its end, or to this moment. */
export function withSpan<T>(
  folder: GoalFolder,
  turn: number | undefined,
  work: (store: Checkpoints, from: string, to: string) => Promise<T>,
): Promise<T> {
  const { turns, stage, endedAt } = goalIn(folder);
  return withCheckpoints(folder, async (store) => {
    const latest = async (): Promise<Checkpoint> => (endedAt !== null && (await store.find('end'))) || store.peek();
    // A turn that is under way, or was cut short, has no checkpoint of its own.
    const isOpen = turn === turns + 1 && stage !== 'between_turns';
    const to = turn === undefined || isOpen ? await latest() : await checkpointAfter(store, turn, turns);
    const from = await checkpointAfter(store, Math.max(0, (turn ?? 0) - 1), turns);
    return work(store, await store.withoutGoal(from.commit, to.commit), to.commit);
  });
}

export async function checkpointAfter(store: Checkpoints, turn: number, turns: number): Promise<Checkpoint> {
  const checkpoint = await store.find(checkpointName(turn));
  if (checkpoint) return checkpoint;
  if (turn === 0) throw new UserError('The goal has no checkpoint yet, so it has changed nothing.');
  throw new UserError(`There is no checkpoint of turn ${turn}. Give --turn a number from 0 to ${turns}.`);
}
