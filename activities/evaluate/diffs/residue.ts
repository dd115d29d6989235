import { count } from '../../../workflows/words.js';
import { head } from '../../util/excerpts.js';
import { blocksOf, type FileDiff, isAssertion, type Line, printed } from './file-diff.js';

const CONTEXT_LINES = 2;
const REST_AT = 'see the diff tool';

/** The changes in a file that no summary accounts for. */
export function residueOf({ lines = [] }: FileDiff): Line[] {
  return lines.filter(({ sign, partOf }) => !partOf && (sign === '+' || sign === '-' || sign === '!'));
}

export function isSummarised({ lines = [] }: FileDiff): boolean {
  return lines.some(({ partOf }) => partOf);
}

/** The assertions in a file's residue that were changed or removed, and the lines that took their place. */
export function changedAssertions(file: FileDiff): Line[] {
  return blocksOf(file).flatMap(({ removed, added }) => {
    const older = removed.filter((line) => !line.partOf && isAssertion(file, line));
    if (older.length === 0) return [];
    const newer = added.filter(({ partOf }) => !partOf);
    return [...older, ...(newer.length > removed.length ? newer.filter((line) => isAssertion(file, line)) : newer)];
  });
}

/** A file's diff without the summarised lines. If it must be cut, its changed assertions are put first. */
export function residueText(file: FileDiff, chars: number): { text: string; cut: boolean } {
  const { lines = [] } = file;
  const residue = residueOf(file);
  const whole = isSummarised(file) ? around(lines, new Set(residue)) : lines.map(printed).join('\n');
  if (head(whole, chars, REST_AT) === whole) return { text: whole, cut: file.cut };

  const assertions = new Set(changedAssertions(file));
  const others = new Set(residue.filter((line) => !assertions.has(line)));
  const parts = assertions.size > 0 ? [around(lines, assertions), around(lines, others)] : [whole];
  return { text: head(parts.join('\n').trimEnd(), chars, REST_AT), cut: true };
}

/** The wanted lines with the unchanged lines around them. Other changed lines next to them are only counted. */
function around(lines: readonly Line[], wanted: ReadonlySet<Line>): string {
  const isNear = (at: number): boolean =>
    lines.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some((line) => wanted.has(line));
  const rows: string[] = [];
  let isOpen = false;
  for (let at = 0, line = lines[0]; line; line = lines[++at]) {
    const { sign, number, partOf } = line;
    if (sign === '@' || !isNear(at)) {
      isOpen = false;
      continue;
    }
    if (!isOpen && sign !== '!') rows.push(`@@ line ${number} @@`);
    isOpen = true;
    if (wanted.has(line) || (sign !== '+' && sign !== '-')) {
      rows.push(printed(line));
      continue;
    }
    let first = at;
    const isAlike = (next?: Line): boolean => next?.sign === sign && next.partOf === partOf && !wanted.has(next);
    while (isAlike(lines[first - 1])) first--;
    while (isAlike(lines[at + 1])) at++;
    const run = lines.slice(first, at + 1).map(printed);
    const why = partOf === 'move' ? 'moved' : partOf === 'repeat' ? 'of a repeated change' : 'not shown here';
    const marker = `${sign}[… ${count(run.length, 'line')} ${why}]`;
    // A repeated change is short, and the odd line beside it is hard to read without it.
    const isShort = run.length <= CONTEXT_LINES && (partOf === 'repeat' || run.join('\n').length <= marker.length);
    rows.push(...(isShort ? run : [marker]));
  }
  return rows.join('\n');
}
