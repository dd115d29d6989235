import { diffArrays } from 'diff';
import { clip, count } from '../../../workflows/words.js';
import { quoted, shorter } from '../../util/excerpts.js';
import { type FileDiff, isAssertion, type Line, printed } from './file-diff.js';
import type { Gap, Move } from './moves.js';
import { countFiles, type Repeat } from './repeats.js';

/** A kind of change that is told once, and not in the diff of each file. */
export interface Summary {
  topic: 'moved assertions' | 'assertions' | 'altered moves' | 'repeats' | 'moves';
  text: string;
  /** The files whose lines it accounts for. */
  files: FileDiff[];
}

const SAMPLE_LINES = 8;
const LINE_CHARS = 240;

/** A change that is made mostly in assertions comes before a rename that also reaches them. */
export function summariseRepeats(repeats: readonly Repeat[]): Summary[] {
  const summaries = repeats.map(({ substitution, edits }) => {
    const inAssertions = edits.filter(({ inAssertion }) => inAssertion);
    const elsewhere = edits.filter(({ inAssertion }) => !inAssertion);
    const samples = [inAssertions, elsewhere].flatMap((group) => group.find(({ lines }) => lines[0]?.partOf) ?? []);
    const lines = edits[0]?.lines ?? [];
    const what = substitution
      ? describe(substitution.from, substitution.to)
      : `the same ${lines.length === 1 ? 'line was' : `${lines.length} lines were`} ${lines[0]?.sign === '+' ? 'added' : 'removed'}`;
    const assertions =
      inAssertions.length > 0 ? `, ${elsewhere.length > 0 ? inAssertions.length : 'all'} of them in assertions` : '';
    const text = [
      `In ${count(countFiles(edits), 'file')}, ${what} (${count(edits.length, 'place')}${assertions}).`,
      ...samples.flatMap(({ file, lines }) => [`For example, at ${placeOf(file, lines[0])}:`, sample(file, lines)]),
    ].join('\n');
    const topic = inAssertions.length > 0 ? 'assertions' : 'repeats';
    const summary: Summary = { topic, text, files: edits.map(({ file }) => file) };
    return { summary, share: inAssertions.length / edits.length, places: edits.length };
  });
  return summaries.sort((a, b) => b.share - a.share || b.places - a.places).map(({ summary }) => summary);
}

export function summariseMove({ from, to, kept, isReindented, gaps }: Move): Summary {
  const source = `${placeOf(from, kept[0])}${from.kind === 'deleted' ? ' (file deleted)' : ''}`;
  const target =
    from === to ? 'within that file' : `to ${quoted(to.path, 200)}${to.kind === 'added' ? ' (new file)' : ''}`;
  const how = isReindented ? 'with only their indentation changed' : 'unchanged';
  const moved = `${count(kept.length, 'line')} moved ${how} from ${source} ${target}`;
  const files = [from, to];
  const altered = gaps.filter(({ removed, added }) => [...removed, ...added].some(({ text }) => text.trim() !== ''));
  if (altered.length === 0) return { topic: 'moves', text: `${moved}.`, files };

  const hasAssertion = ({ removed }: Gap): boolean => removed.some((line) => isAssertion(from, line));
  const worstFirst = altered.toSorted((a, b) => Number(hasAssertion(b)) - Number(hasAssertion(a)));
  const text = [`${moved}, but lines among them did not:`, ...worstFirst.flatMap(describeGap)].join('\n');
  return { topic: altered.some(hasAssertion) ? 'moved assertions' : 'altered moves', text, files };
}

function describeGap({ above, removed, added }: Gap): string[] {
  const what = added.length === 0 ? 'Lost' : removed.length === 0 ? 'Added' : 'Changed';
  const [older = [], newer = []] = [removed, added].map((lines) => lines.map(({ text }) => text));
  const rows = diffArrays(older, newer).flatMap((part) =>
    part.value.map((text) => (part.added ? '+' : part.removed ? '-' : ' ') + text),
  );
  return [`${what} after line ${above.number} of the new place:`, ` ${above.text}`, ...rows];
}

function describe(from: string, to: string): string {
  const code = (text: string): string => JSON.stringify(clip(text, 100));
  if (from === '') return `${code(to)} was put into a line`;
  return to === '' ? `${code(from)} was taken out of a line` : `${code(from)} became ${code(to)}`;
}

/** Of a long run of lines, the assertions are shown, or else its start. */
function sample(file: FileDiff, lines: readonly Line[]): string {
  const assertions = lines.filter((line) => isAssertion(file, line));
  const shown = (assertions.length > 0 ? assertions : lines).slice(0, SAMPLE_LINES);
  const textOf = (some: readonly Line[]): string => some.map((line) => clip(printed(line), LINE_CHARS)).join('\n');
  return shorter(
    textOf(lines),
    `${textOf(shown)}\n[… ${count(lines.length - shown.length, 'more line')}; see the diff tool]`,
  );
}

function placeOf({ path }: FileDiff, line: Line | undefined): string {
  return `${quoted(path, 200)} line ${line?.number}`;
}
