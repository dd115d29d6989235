import { CLOCK_LAG_MS, statOf } from './disk.js';
import type { Pace } from './pace.js';
import { below, parentsOf, type RawPath } from './raw-paths.js';
import type { Difference } from './git/trees.js';

/** When a path changed, given that it did so after `since`. If in doubt, it gives the later time. */
export function changeTime(root: RawPath, path: RawPath, since: number): number {
  const timeOf = (each: RawPath): number | undefined => statOf(below(root, each))?.ctimeMs;
  const time = timeOf(path);
  if (time !== undefined && time >= since - CLOCK_LAG_MS) return time;
  // A deletion marks the nearest folder that is left. A file that moved with its folder keeps its old time.
  const folders = ['', ...parentsOf(path)].flatMap((folder) => timeOf(folder) ?? []);
  return (time === undefined ? folders.at(-1) : Math.max(since, ...folders)) ?? Date.now();
}

export async function lastChange(
  root: RawPath,
  differences: Difference[],
  since: number,
  pace: Pace,
): Promise<number | null> {
  let latest: number | null = null;
  for (const { path } of differences) {
    if (pace.due) await pace.rest();
    latest = Math.max(latest ?? 0, changeTime(root, path, since));
  }
  return latest;
}
