import { setTimeout as sleep } from 'node:timers/promises';
import type { GoalFolder } from '../../activities/store/goal-folder.js';
import { withGoalLock } from '../../activities/store/goal-lock.js';
import { pidOf } from '../../worker/stack/paths.js';
import { announce, deliver } from '../../activities/store/inbox.js';
import { goalIn, mayHaveServer } from './status.js';

const WORKER_PATIENCE_MS = 10_000;

export const WORKER_IS_SILENT =
  'The worker does not answer, so a command may still be running. `goal down` ends the worker and all its commands.';

/** Resolves once the goal's request and processes are gone. False if a worker is alive that did not say so. */
export async function clearGoal(folder: GoalFolder, kind: 'clear' | 'replace' = 'clear'): Promise<boolean> {
  const hasWorker = (): boolean => pidOf(folder.home, 'worker') !== undefined;
  deliver(folder, { kind });
  for (const deadline = Date.now() + WORKER_PATIENCE_MS; hasWorker() && Date.now() < deadline; await sleep(10)) {
    if (goalIn(folder).endedAt !== null) return true;
  }
  await endWithoutWorker(folder);
  return !hasWorker();
}

/** The goal's processes died with the worker, so only the ending is left to store. The journal is the worker's to write. */
async function endWithoutWorker(folder: GoalFolder): Promise<void> {
  const [{ endGoal }, { JournalState }] = await Promise.all([
    import('../../activities/runtime/ending.js'),
    import('../../activities/journal/state.js'),
  ]);
  const state = await JournalState.of(folder.journal).catch(() => undefined);
  await withGoalLock(folder, async () => {
    const goal = goalIn(folder);
    if (goal.ending && goal.endedAt === null) await endGoal(folder, goal, goal.ending, state);
  });
  announce(folder);
  if (!mayHaveServer(folder.home)) return;
  const { withTemporal } = await import('./temporal.js');
  // If the server cannot be reached, the next worker closes the workflow.
  await withTemporal(folder.home, (workflows) => workflows.terminate(folder.id)).catch(() => undefined);
}
