import { CLOCK_LAG_MS } from '../util/inspect.js';
import { statOf } from './disk.js';
import type { Pace } from './pace.js';
import { below, parentsOf, type RawPath, toText } from './raw-paths.js';
import { Runs } from './authorship/runs.js';
import type { Commit } from './git/history.js';
import type { Objects } from './git/objects.js';
import { compareTrees, fileFinder } from './git/trees.js';
import type { ChangedFile } from './types.js';

/** What a running server writes. Narrower than the guard's list of logs: a change that matches is overlooked. */
const LOG = /(\.log(\.\d+)?|\.pid|(^|\/)nohup\.out)$/;
const MAX_NAMED = 10;

/** When a path changed, given that it did so after `since`. If in doubt, it gives the later time. */
export function changeTime(root: RawPath, path: RawPath, since: number): number {
  const timeOf = (each: RawPath): number | undefined => statOf(below(root, each))?.ctimeMs;
  const time = timeOf(path);
  if (time !== undefined && time >= since - CLOCK_LAG_MS) return time;
  // A deletion marks the nearest folder that is left. A file that moved with its folder keeps its old time.
  const folders = ['', ...parentsOf(path)].flatMap((folder) => timeOf(folder) ?? []);
  return (time === undefined ? folders.at(-1) : Math.max(since, ...folders)) ?? Date.now();
}

/** The files that differ between a commit and a later one and that changed last, latest first. Undefined if none differs. */
export async function lastChanges(
  root: RawPath,
  objects: Objects,
  { start, from, to }: Record<'start' | 'from' | 'to', Commit>,
  pace: Pace,
): Promise<ChangedFile[] | undefined> {
  const differences = await compareTrees(objects, from.tree, to.tree, pace);
  if (differences.length === 0) return undefined;
  const runs = new Runs(objects, start);
  const inBackground = new Set<RawPath>();
  for (const run of runs.between(from, to).filter(({ by }) => by === 'uncertain')) {
    for (const { path } of await runs.changesIn(run, 'tree', pace)) inBackground.add(path);
  }
  const atStart = fileFinder(objects, start.tree);
  const changes: ChangedFile[] = [];
  for (const { path } of differences) {
    if (pace.due) await pace.rest();
    // Whatever its name, a new file that changed between commands while a background process lived is that process's output.
    const isLog = LOG.test(path) || (inBackground.has(path) && !atStart(path));
    if (!isLog) changes.push({ path: toText(path), at: changeTime(root, path, from.takenAt) });
  }
  return changes.sort((a, b) => b.at - a.at).slice(0, MAX_NAMED);
}
