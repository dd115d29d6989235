import { hash } from 'node:crypto';
import { readGit } from '../../util/workspace-git.js';
import { readLink, readPlain, realPath } from '../disk.js';
import type { Pace } from '../pace.js';
import { type RawPath, toRaw, toText } from '../raw-paths.js';
import { MAX_KEPT_BYTES } from '../scan/seen.js';
import { idOf } from '../git/batch.js';
import { type Commit, readCommit } from '../git/history.js';
import type { Objects } from '../git/objects.js';
import { compareTrees, type Difference, type Entry, fileFinder, isSame, MODE } from '../git/trees.js';
import type { Copy } from '../types.js';
import { isGoals, type Layer, type Runs } from './runs.js';

export interface Version {
  path: RawPath;
  entry: Entry;
  layer: Layer;
  /** The commit in which it was first gone. */
  replaced: Commit;
}

const LAYERS = ['tree', 'spare'] as const;
/** How far back the repository is searched. A version that only an older commit holds is listed needlessly. */
const SEARCHED_COMMITS = 500;

/** The versions that are or may be the user's and that the goal replaced or deleted, and all that a restore did. */
export async function replacedVersions(
  runs: Runs,
  objects: Objects,
  start: Commit,
  head: Commit,
  pace: Pace,
): Promise<Version[]> {
  const versions = await discardedAfterSlowCommands(objects, start, head, pace);
  for (const layer of LAYERS) {
    const leftByGoal = new Map<RawPath, Entry | undefined>();
    for (const run of runs.between(start, head).filter(isGoals)) {
      for (const { path, before, after } of await runs.changesIn(run, layer, pace)) {
        const isGoalsOwn = run.by !== 'restore' && isSame(leftByGoal.get(path), before);
        if (before && before.mode !== MODE.unkept && !isGoalsOwn)
          versions.push({ path, entry: before, layer, replaced: run.to });
        if (run.by === 'goal') leftByGoal.set(path, after);
      }
    }
  }
  return versions;
}

/**
 * What the user saves while a command runs is taken for the goal's. So a version from a slow command counts too, if the
 * goal later deleted it or put an earlier one back, as `git clean` and `git reset` do.
 */
async function discardedAfterSlowCommands(
  objects: Objects,
  start: Commit,
  head: Commit,
  pace: Pace,
): Promise<Version[]> {
  const commits = [head];
  for (let commit = head; commit.parent; commits.push(commit)) {
    if (pace.due) await pace.rest();
    commit = readCommit(objects, commit.parent);
  }
  const atStart = fileFinder(objects, start.tree);
  const doubtful = new Map<RawPath, Difference>();
  const versions: Version[] = [];
  let tree = start.tree;
  for (const commit of commits.reverse()) {
    const differences = commit.wasSlow || doubtful.size > 0 ? await compareTrees(objects, tree, commit.tree, pace) : [];
    for (const difference of differences) {
      const { path, after } = difference;
      const { before: older, after: entry } = doubtful.get(path) ?? {};
      const isDiscarded = commit.by !== 'user' && (!after || isSame(after, older) || isSame(after, atStart(path)));
      if (entry && entry.mode !== MODE.unkept && isDiscarded)
        versions.push({ path, entry, layer: 'tree', replaced: commit });
      if (commit.wasSlow) doubtful.set(path, difference);
      else doubtful.delete(path);
    }
    tree = commit.tree;
  }
  return versions;
}

/** Every earlier version of one file, whoever wrote or replaced it. */
export async function versionsOf(
  path: RawPath,
  runs: Runs,
  objects: Objects,
  head: Commit,
  pace: Pace,
): Promise<Version[]> {
  const versions: Version[] = [];
  for (let later = head; later.parent; ) {
    if (pace.due) await pace.rest();
    const earlier = readCommit(objects, later.parent);
    for (const layer of LAYERS) {
      const [entry, next] = [earlier, later].map((commit) => fileFinder(objects, runs.treeOf(commit, layer))(path));
      if (entry && entry.mode !== MODE.unkept && !isSame(entry, next))
        versions.push({ path, entry, layer, replaced: later });
    }
    later = earlier;
  }
  return versions.reverse();
}

/** Leaves out the versions that are in place, or in a commit of the workspace's repository. */
export async function foundNowhereElse(versions: Version[], workspace: string, pace: Pace): Promise<Version[]> {
  if (versions.length === 0) return [];
  const args = ['rev-list', '--objects', '--no-object-names', '--all', `--max-count=${SEARCHED_COMMITS}`];
  const committed = new Set((await readGit(workspace, args, { workspace }))?.toString().split('\n'));
  const root = realPath(toRaw(workspace));
  const lost: Version[] = [];
  for (const version of versions.filter(({ entry }) => !committed.has(entry.id))) {
    if (pace.due) await pace.rest();
    const path = `${root}/${version.path}`;
    const content = root && (readLink(path) ?? readPlain(path, MAX_KEPT_BYTES));
    if (!content || idOf({ type: 'blob', content }) !== version.entry.id) lost.push(version);
  }
  return lost;
}

export function copyId({ path, entry }: Version): string {
  return hash('sha1', `${path}\0${entry.id}`).slice(0, 8);
}

/** One for each distinct version, oldest first. */
export function describeCopies(versions: Version[]): Copy[] {
  const copies = versions.map((version): [string, Copy] => {
    const { path, replaced } = version;
    const id = copyId(version);
    return [
      id,
      {
        id,
        path: toText(path),
        replacedAt: replaced.takenAt,
        replacedBy: replaced.by === 'nobody' ? 'goal' : replaced.by,
      },
    ];
  });
  return [...new Map(copies).values()].sort((a, b) => a.replacedAt - b.replacedAt);
}
