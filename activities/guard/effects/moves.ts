import { join, sep } from 'node:path';
import { isWithin } from '../../util/files.js';
import type { Call, Word } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import { copiesOf } from './copies.js';
import { wildcard } from './glob.js';
import { matching, namedPaths, type Pattern, patternOf } from './named-paths.js';

const MAX_COMPARISONS = 1_000_000;

/** How a command treats a path that it is given. */
export interface Reach {
  /** It takes all that is in a folder. */
  recursive?: boolean;
  /** It follows a last symbolic link. */
  through?: boolean;
  /** It loses only files that no checkpoint holds. */
  unsavedOnly?: boolean;
}

interface Move {
  from: string;
  to: string;
  isLink: boolean;
}

interface History {
  /** The moves of each command that makes any. */
  steps: Move[][];
  /** How many of the steps come before each call. */
  before: Map<Call, number>;
  comparisons: number;
}

const histories = new WeakMap<Line, History>();

/** Where the files lie now that a word will name when its call runs. Undefined if that cannot be foreseen. */
export function pathsOf(word: Word, call: Call, line: Line, reach: Reach): string[] | undefined {
  const named = namedPaths(word, call, line.context, reach.recursive ?? false);
  if (!named) return undefined;
  const pattern = patternOf(word, call);
  const patterns = named.map((path) => ({ path, glob: false }));
  return traceBack(pattern?.glob ? [...patterns, pattern] : patterns, call, line, reach);
}

/** Follows paths back through the `mv` and `ln` commands that come earlier in the line. */
export function traceBack(patterns: Pattern[], call: Call, line: Line, reach: Reach): string[] {
  const history = historyOf(line);
  const { context } = line;
  let current = patterns;
  for (const moves of history.steps.slice(0, history.before.get(call)).reverse()) {
    history.comparisons += (current.length + 1) * moves.length;
    if (history.comparisons > MAX_COMPARISONS) throw new RangeError('too many moves to follow');
    // A file that was moved away is safe from what takes its place. A move out of the workspace may be denied, though.
    const gone = reach.unsavedOnly ? moves.filter(({ to, isLink }) => !isLink && isWithin(context.workspace, to)) : [];
    const staying = current.filter(({ path }) => !gone.some(({ from }) => isWithin(from, path)));
    const arriving = current.flatMap((pattern) => moves.flatMap((move) => sourceOf(pattern, move, reach) ?? []));
    current = [...new Map([...staying, ...arriving].map((each) => [`${each.glob} ${each.path}`, each])).values()];
  }
  // The caller has expanded its own globs.
  const given = new Set(patterns);
  const found = current.flatMap((pattern) =>
    pattern.glob && given.has(pattern) ? [] : (matching(pattern, context) ?? []),
  );
  return [...new Set(found)];
}

/** Where the files that the pattern will match are now, if this move puts them there. */
function sourceOf({ path, glob }: Pattern, { from, to, isLink }: Move, reach: Reach): Pattern | undefined {
  if (!glob && !isWithin(path, to) && !isWithin(to, path)) return undefined;
  const [wanted, placed] = [path.split(sep), to.split(sep)];
  const differs = (name: string, at: number): boolean =>
    at < placed.length && name !== placed[at] && wildcard(name)(placed[at] ?? '') === false;
  if (wanted.some(differs)) return undefined;
  if (wanted.length > placed.length) return { path: join(from, ...wanted.slice(placed.length)), glob };
  const isReached = wanted.length === placed.length ? !isLink || reach.through : !isLink && reach.recursive;
  return isReached ? { path: from, glob: false } : undefined;
}

function historyOf(line: Line): History {
  const known = histories.get(line);
  if (known) return known;
  const history: History = { steps: [], before: new Map(), comparisons: 0 };
  for (const call of line.calls) {
    history.before.set(call, history.steps.length);
    const moves = copiesOf(call, line.context).flatMap(({ kind, from, to }) =>
      kind !== 'copy' && from && to ? { from, to, isLink: kind === 'link' } : [],
    );
    if (moves.length > 0) history.steps.push(moves);
  }
  histories.set(line, history);
  return history;
}
