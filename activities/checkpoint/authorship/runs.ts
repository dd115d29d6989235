import type { Pace } from '../pace.js';
import { type Commit, type Committer, readCommit } from '../git/history.js';
import type { Objects } from '../git/objects.js';
import { compareTrees, type Difference } from '../git/trees.js';

/** The files that diffs show, or the watched ignored ones. */
export type Layer = 'tree' | 'spare';

/** A stretch of history with one author. */
interface Run {
  by: Committer;
  from: Commit;
  to: Commit;
}

export const isGoals = ({ by }: Run): boolean => by === 'goal' || by === 'restore' || by === 'uncertain';
export const isUsers = ({ by }: Run): boolean => by === 'user' || by === 'uncertain';

/** Reads the chain of commits as runs. Most goals have only one. */
export class Runs {
  /** A run's changes, by the commit that it starts from. They are asked for again at every turn. */
  readonly #known = new Map<string, { to: string; differences: Difference[] }>();

  constructor(
    private readonly objects: Objects,
    private readonly start: Commit,
  ) {}

  /** Oldest first. */
  between(from: Commit, to: Commit): Run[] {
    const runs: Run[] = [];
    for (let last = to; last.number > from.number && last.parent; ) {
      const before = readCommit(this.objects, last.runAfter ?? last.parent);
      const later = runs.at(-1);
      const run = later?.by === last.by ? later : { by: last.by, from, to: last };
      if (run !== later) runs.push(run);
      last = run.from = before.number > from.number ? before : from;
    }
    return runs.reverse();
  }

  async changesIn({ from, to }: Pick<Run, 'from' | 'to'>, layer: Layer, pace: Pace): Promise<Difference[]> {
    const key = `${layer} ${from.commit}`;
    const known = this.#known.get(key);
    if (known?.to === to.commit) return known.differences;
    const differences = await compareTrees(this.objects, this.treeOf(from, layer), this.treeOf(to, layer), pace);
    this.#known.set(key, { to: to.commit, differences });
    return differences;
  }

  treeOf(commit: Commit, layer: Layer): string | undefined {
    return commit[layer] ?? this.start[layer];
  }
}
