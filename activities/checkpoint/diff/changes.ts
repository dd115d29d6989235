import { buffer } from 'node:stream/consumers';
import { type RawPath, toText } from '../raw-paths.js';
import type { Difference } from '../git/trees.js';
import type { FileChange } from '../types.js';
import { type DiffContext, gitDiff, isKept } from './git-diff.js';
import { findHunks } from './hunks.js';

type Counts = Pick<FileChange, 'added' | 'removed'>;

/** Line counts by the pair of contents. Each turn asks again about all that changed since the start. */
export type KnownCounts = Map<string, Counts>;

const UNCOUNTED = { added: null, removed: null };
const MAX_KNOWN = 2000;
/** For more files than this, one run of git is quicker. */
const MAX_IN_PROCESS = 100;

export async function describeChanges(
  context: DiffContext,
  differences: Difference[],
  known: KnownCounts,
): Promise<FileChange[]> {
  const remembered = differences.map((difference) => (isKept(difference) ? known.get(keyOf(difference)) : UNCOUNTED));
  const counted = await countLines(
    context,
    differences.filter((_, at) => !remembered[at]),
  );
  if (known.size + counted.size > MAX_KNOWN) known.clear();
  return differences.map((difference, at) => {
    const { path } = difference;
    const counts = remembered[at] ?? counted.get(path) ?? UNCOUNTED;
    if (known.size < MAX_KNOWN) known.set(keyOf(difference), counts);
    return { path: toText(path), kind: kindOf(difference), ...counts };
  });
}

export function kindOf({ before, after }: Omit<Difference, 'path'>): FileChange['kind'] {
  return !before ? 'added' : after ? 'modified' : 'deleted';
}

async function countLines(context: DiffContext, differences: Difference[]): Promise<Map<RawPath, Counts>> {
  const counted = new Map<RawPath, Counts>();
  for (const difference of differences.length > MAX_IN_PROCESS ? [] : differences) {
    if (context.pace.due) await context.pace.rest();
    const hunks = findHunks(context.objects, difference);
    if (hunks === 'too hard') continue;
    const count = (sign: string): number | null =>
      hunks === 'binary' ? null : hunks.filter((line) => line.startsWith(sign)).length;
    counted.set(difference.path, { added: count('+'), removed: count('-') });
  }
  const rest = differences.filter(({ path }) => !counted.has(path));
  if (rest.length === 0) return counted;
  const table = await buffer(gitDiff(context, rest, ['--numstat', '-z']));
  for (const row of table.toString('latin1').split('\0').slice(0, -1)) {
    const [added, removed, ...path] = row.split('\t');
    counted.set(path.join('\t'), added === '-' ? UNCOUNTED : { added: Number(added), removed: Number(removed) });
  }
  return counted;
}

function keyOf({ before, after }: Difference): string {
  return `${before?.id} ${after?.id}`;
}
