import { IdSet } from '../activities/store/id-set.js';
import type { Workflows } from './temporal.js';

const LOOK_MS = 250;
/** Temporal deletes in the background, so asking again at once would only add to its work. */
const RETRY_MS = { first: 250, max: 30_000 };

/**
 * Deletes the histories of the goals that `prune` has deleted, also while the stack was down. A goal stays on the list
 * until Temporal has no run of it left. Returns a function that stops this.
 */
export function deletePrunedHistories(
  home: string,
  workflows: Workflows,
  warn: (id: string, error: unknown) => void,
): () => void {
  const pruned = new IdSet(home, 'pruned');
  const retries = new Map<string, { at: number; gapMs: number }>();
  let isStopped = false;

  const sweep = async (): Promise<void> => {
    for (const id of pruned.ids()) {
      const retry = retries.get(id);
      if (isStopped || (retry && retry.at > performance.now())) continue;
      const gapMs = retry ? Math.min(retry.gapMs * 1.5, RETRY_MS.max) : RETRY_MS.first;
      retries.set(id, { at: performance.now() + gapMs, gapMs });
      if ((await workflows.deleteRuns(id).catch((error: unknown) => warn(id, error))) !== 0) continue;
      pruned.delete(id);
      retries.delete(id);
    }
  };
  const loop = async (): Promise<void> => {
    await sweep().catch((error: unknown) => warn('pruned', error));
    if (!isStopped) setTimeout(() => void loop(), LOOK_MS).unref();
  };
  void loop();
  return () => void (isStopped = true);
}
