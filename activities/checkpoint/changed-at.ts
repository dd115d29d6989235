import { CLOCK_LAG_MS, statOf } from './disk.js';
import type { Pace } from './pace.js';
import { below, parentsOf, type RawPath } from './raw-paths.js';
import type { Difference } from './store/trees.js';

/** The latest change time among files that changed after `since`. Where it cannot be known, it errs late. */
export async function lastChange(
  root: RawPath,
  differences: Difference[],
  since: number,
  pace: Pace,
): Promise<number | null> {
  const timeOf = (path: RawPath): number | undefined => statOf(below(root, path))?.ctimeMs;
  let latest: number | null = null;
  for (const { path } of differences) {
    if (pace.due) await pace.rest();
    let time = timeOf(path);
    if (time === undefined || time < since - CLOCK_LAG_MS) {
      // A deletion marks the nearest folder that is left. A file that moved with its folder keeps its old time.
      const folders = ['', ...parentsOf(path)].flatMap((folder) => timeOf(folder) ?? []);
      time = (time === undefined ? folders.at(-1) : Math.max(since, ...folders)) ?? Date.now();
    }
    latest = Math.max(latest ?? 0, time);
  }
  return latest;
}
