import { setTimeout as sleep } from 'node:timers/promises';
import type { GoalFolder } from '../../activities/home/goal-folder.js';
import { CLEARED } from '../../workflows/after-grants.js';
import { pidOf } from '../stack/layout.js';
import { announce, deliver } from './deliver.js';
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

/** The goal's processes died with the worker, so there is only the record to keep. The journal is the worker's to write. */
export async function endWithoutWorker(folder: GoalFolder, ending = CLEARED): Promise<void> {
  const [{ recordEnding }, { Memory }] = await Promise.all([
    import('../../activities/session/ending.js'),
    import('../../activities/journal/memory.js'),
  ]);
  const memory = await Memory.of(folder.journal).catch(() => undefined);
  const goal = goalIn(folder);
  if (goal.endedAt === null) await recordEnding(folder, { ...goal, ending: goal.ending ?? ending }, memory);
  announce(folder);
  if (!mayHaveServer(folder.home)) return;
  const { withTemporal } = await import('./temporal.js');
  // If the server cannot be reached, the next worker does this.
  await withTemporal(folder.home, (temporal) => temporal.terminate(folder.id)).catch(() => undefined);
}
