import type { Pace } from '../../checkpoint/pace.js';
import type { Block, FileDiff, Line } from './file-diff.js';

/** Lines that were removed in one place and added in another. */
export interface Move {
  from: FileDiff;
  to: FileDiff;
  /** The removed lines that arrived as they were, apart from indentation. */
  kept: Line[];
  isReindented: boolean;
  gaps: Gap[];
}

/** A place in the middle of a move where lines were changed, lost or put in. */
export interface Gap {
  /** The moved line just above it, in its new place. */
  above: Line;
  removed: Line[];
  added: Line[];
}

/** Equal lines: `length` of them from `source.removed[start]` and from `target.added[at]`. */
interface Run {
  source: Block;
  start: number;
  target: Block;
  at: number;
  length: number;
}

/** Shorter runs are equal by chance too often. */
const MIN = { lines: 3, chars: 40 };
/** A line that was added in more places than this does not tell where its block went. */
const MAX_PLACES = 4;
const MAX_GAP_LINES = 20;

/** Finds moved lines, and marks them as part of a move. */
export async function findMoves(blocks: readonly Block[], pace: Pace): Promise<Move[]> {
  const runs = await findRuns(blocks, pace);
  const moves: Move[] = [];
  for (const [index, run] of runs.entries()) {
    if (pace.due) await pace.rest();
    const { source, start, target, at, length } = run;
    const gap = gapBetween(runs[index - 1], run);
    let move = moves.at(-1);
    if (move && gap) {
      move.gaps.push(gap);
      for (const line of [...gap.removed, ...gap.added]) line.partOf = 'move';
    } else moves.push((move = { from: source.file, to: target.file, kept: [], isReindented: false, gaps: [] }));
    for (const [offset, line] of source.removed.slice(start, start + length).entries()) {
      move.kept.push(line);
      move.isReindented ||= line.text !== target.added[at + offset]?.text;
    }
  }
  return moves;
}

async function findRuns(blocks: readonly Block[], pace: Pace): Promise<Run[]> {
  const places = new Map<string, { target: Block; at: number }[]>();
  for (const target of blocks) {
    if (pace.due) await pace.rest();
    for (const [at, { text }] of target.added.length < MIN.lines ? [] : target.added.entries()) {
      const known = places.get(text.trim()) ?? [];
      if (known.length <= MAX_PLACES) places.set(text.trim(), [...known, { target, at }]);
    }
  }
  places.delete('');

  const runs: Run[] = [];
  for (const source of blocks) {
    for (const [start, line] of source.removed.entries()) {
      const known = line.partOf ? undefined : places.get(line.text.trim());
      if (!known || known.length > MAX_PLACES) continue;
      if (pace.due) await pace.rest();
      const [run] = known
        .map(({ target, at }) => runThrough(source, start, target, at))
        .sort((a, b) => b.length - a.length);
      if (!run || run.length < MIN.lines) continue;
      const removed = source.removed.slice(run.start, run.start + run.length);
      if (removed.reduce((sum, { text }) => sum + text.trim().length, 0) < MIN.chars) continue;
      for (const moved of [...removed, ...run.target.added.slice(run.at, run.at + run.length)]) moved.partOf = 'move';
      runs.push(run);
    }
  }
  return runs;
}

/** All lines of a run shift by the same indentation, since in some languages one that does not has a new meaning. */
function runThrough(source: Block, start: number, target: Block, at: number): Run {
  const shiftAt = (offset: number): number =>
    indentOf(target.added[at + offset]) - indentOf(source.removed[start + offset]);
  const isEqual = (offset: number): boolean => {
    const [older, newer] = [source.removed[start + offset], target.added[at + offset]];
    if (!older || !newer || older.partOf || newer.partOf) return false;
    const text = older.text.trim();
    return text === newer.text.trim() && (text === '' || shiftAt(offset) === shiftAt(0));
  };
  let [first, end] = [0, 0];
  while (isEqual(end)) end++;
  if (end > 0) while (isEqual(first - 1)) first--;
  return { source, start: start + first, target, at: at + first, length: end - first };
}

function indentOf(line: Line | undefined): number {
  return line?.text.search(/\S|$/) ?? 0;
}

/** Undefined unless the second run carries on the move of the first. */
function gapBetween(first: Run | undefined, second: Run): Gap | undefined {
  if (first?.source !== second.source || first.target !== second.target) return undefined;
  const [start, at] = [first.start + first.length, first.at + first.length];
  if (second.at < at || Math.max(second.start - start, second.at - at) > MAX_GAP_LINES) return undefined;
  const [removed, added] = [first.source.removed.slice(start, second.start), first.target.added.slice(at, second.at)];
  const above = first.target.added[at - 1];
  if (!above || [...removed, ...added].some(({ partOf }) => partOf)) return undefined;
  if (removed.length + added.length > 0) return { above, removed, added };
  // Nothing lies between the runs, so it is the indentation that changes here. Its first line shows how.
  return {
    above,
    removed: first.source.removed.slice(start, start + 1),
    added: first.target.added.slice(at, at + 1),
  };
}
