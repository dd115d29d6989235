import type { Pace } from '../../checkpoint/pace.js';
import { type Block, type FileDiff, isAssertion, type Line, printed } from './file-diff.js';
import { type Substitution, substitutionsBetween, withoutDroppedValues } from './substitutions.js';

/** One line and what it became, or whole lines that were only removed or only added. */
interface Edit {
  file: FileDiff;
  lines: Line[];
  /** It changes or removes an assertion. */
  inAssertion: boolean;
}

/** The same change, made in many places. */
export interface Repeat {
  /** Undefined if whole lines were added or removed. */
  substitution?: Substitution;
  edits: Edit[];
}

const MIN = { files: 3, edits: 6 };
/** How many added lines are tried as the new version of a removed one. */
const LOOK_AHEAD = 6;

/** Finds repeated changes. A line is marked as part of them only if they account for all that changed in it. */
export async function findRepeats(blocks: readonly Block[], pace: Pace): Promise<Repeat[]> {
  const candidates = new Map<string, Repeat>();
  const madeOf = new Map<Edit, Repeat[]>();
  for (const block of blocks) {
    const { file } = block;
    for await (const { lines, substitutions } of align(block, pace)) {
      if (pace.due) await pace.rest();
      const edit = { file, lines, inAssertion: lines.some((line) => line.sign === '-' && isAssertion(file, line)) };
      const parts = substitutions?.map((each) => (edit.inAssertion ? withoutDroppedValues(each) : each));
      const repeats = (parts ?? [undefined]).map((substitution) => {
        const key = substitution ? JSON.stringify(substitution) : lines.map(printed).join('\n');
        const repeat = candidates.get(key) ?? { substitution, edits: [] };
        candidates.set(key, repeat);
        if (repeat.edits.at(-1) !== edit) repeat.edits.push(edit);
        return repeat;
      });
      // Two lines can read the same when a secret in them changed. They stay in the diff.
      if (repeats.length > 0) madeOf.set(edit, repeats);
    }
  }

  const frequent = new Set(
    [...candidates.values()].filter(({ edits }) => edits.length >= MIN.edits || countFiles(edits) >= MIN.files),
  );
  const used = new Set<Repeat>();
  for (const [{ lines }, repeats] of madeOf) {
    if (pace.due) await pace.rest();
    if (!repeats.every((repeat) => frequent.has(repeat))) continue;
    for (const line of lines) line.partOf = 'repeat';
    for (const repeat of repeats) used.add(repeat);
  }
  return [...used];
}

export function countFiles(edits: readonly Edit[]): number {
  return new Set(edits.map(({ file }) => file)).size;
}

/** Pairs each removed line with the added line that is most like it. Lines that have no pair come in runs. */
async function* align(block: Block, pace: Pace): AsyncGenerator<{ lines: Line[]; substitutions?: Substitution[] }> {
  const [removed = [], added = []] = [block.removed, block.added].map((lines) => lines.filter(({ partOf }) => !partOf));
  let lost: Line[] = [];
  let next = 0;
  for (const [index, older] of removed.entries()) {
    if (pace.due) await pace.rest();
    // With as many lines left on each side, they are taken to be in step.
    const spare = added.length - next - (removed.length - index);
    const best = closest(older, added.slice(next, next + Math.min(LOOK_AHEAD, Math.max(0, spare) + 1)));
    const [rival] = spare < 0 && best ? removed.slice(index + 1, index + 2) : [];
    const fitsNextBetter = best && rival && (closest(rival, [best.newer])?.cost ?? Infinity) < best.cost;
    if (!best || fitsNextBetter) {
      lost.push(older);
      continue;
    }
    if (lost.length > 0) yield { lines: lost };
    if (best.skipped > 0) yield { lines: added.slice(next, next + best.skipped) };
    yield { lines: [older, best.newer], substitutions: best.substitutions };
    lost = [];
    next += best.skipped + 1;
  }
  if (lost.length > 0) yield { lines: lost };
  if (next < added.length) yield { lines: added.slice(next) };
}

interface Match {
  newer: Line;
  substitutions: Substitution[];
  /** The characters that differ. */
  cost: number;
  /** How many lines were passed over. */
  skipped: number;
}

function closest(older: Line, lines: readonly Line[]): Match | undefined {
  const matches = lines.flatMap((newer, skipped) => {
    const substitutions = substitutionsBetween(older.text, newer.text);
    if (!substitutions) return [];
    const cost = substitutions.reduce((sum, { from, to }) => sum + from.length + to.length, 0);
    return [{ newer, substitutions, cost, skipped }];
  });
  return matches.sort((a, b) => a.cost - b.cost)[0];
}
