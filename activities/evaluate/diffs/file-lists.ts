import { posix } from 'node:path';
import { count, oneLine } from '../../../workflows/words.js';
import { firstThatFit } from '../../util/excerpts.js';
import type { Unlabelled } from '../labels.js';
import type { FileDiff } from './file-diff.js';

/** How the evidence accounts for a file that has no diff of its own. */
export type Coverage = 'not shown' | 'repeats' | 'moves';

const HEADINGS = {
  'not shown': 'Diff not shown',
  repeats: 'Changed only as the diff summaries say',
};
const NAMES_A_ROW = 8;
const LONG_LIST_ROWS = 30;
const REST_AT = 'see the diff tool';

/**
 * The changed files and the test changes. A file is listed in one of them, and only if neither the heading of a diff
 * nor a move names it.
 */
export function fileLists(
  files: readonly FileDiff[],
  withoutDiff: ReadonlyMap<FileDiff, Coverage>,
  chars: number,
): Unlabelled[] {
  const rest = files.filter((file) => withoutDiff.has(file));
  const tests = rest.filter(({ test }) => test);
  const others = rest.filter((file) => !file.test && withoutDiff.get(file) !== 'moves');
  const elsewhere = files.length - others.length;
  const where = others.length === 0 ? 'each is named below' : `${elsewhere} of them are named further below`;
  const all = {
    title: `changed files since the start: ${files.length}${elsewhere > 0 ? ` (${where})` : ''}`,
    body: firstThatFit(grouped(others, withoutDiff), chars, REST_AT),
  };
  if (tests.length === 0) return [all];

  const plain = tests.filter((file) => findingOf(file) === undefined);
  const findings = tests.flatMap((file) => {
    const finding = findingOf(file);
    return finding === undefined ? [] : [oneLine(`${file.path}: ${finding}`, 300)];
  });
  const body = firstThatFit([...findings, ...grouped(plain, withoutDiff)], chars, REST_AT);
  return [all, { title: `test changes: ${count(tests.length, 'file')} of tests, or of what runs them`, body }];
}

/** What was found in a changed test, if that is more than its kind of change and its line counts. */
export function findingOf({ test }: FileDiff): string | undefined {
  return !test || test.kind === 'added' || test.kind === 'edited' ? undefined : `${test.kind}: ${test.detail}`;
}

export function lineCounts({ added, removed }: FileDiff): string {
  return added === null ? '' : ` +${added} -${removed}`;
}

/** A folder is named once for several of its files. Deleted files come first, and summarised ones last. */
function grouped(files: readonly FileDiff[], coverage: ReadonlyMap<FileDiff, Coverage>): string[] {
  return (['not shown', 'repeats'] as const).flatMap((group) => {
    const members = files.filter((file) => (coverage.get(file) === 'not shown') === (group === 'not shown'));
    const folders = new Map<string, string[]>();
    for (const file of members.toSorted((a, b) => Number(b.kind === 'deleted') - Number(a.kind === 'deleted'))) {
      const { dir, base } = posix.parse(file.path);
      const key = `${file.kind}${dir && ` in ${oneLine(dir, 200)}/`}`;
      const names = folders.get(key) ?? [];
      names.push(oneLine(base, 100) + (group === 'not shown' ? lineCounts(file) : ''));
      folders.set(key, names);
    }
    const rows = [...folders].flatMap(([key, names]) =>
      Array.from({ length: Math.ceil(names.length / NAMES_A_ROW) }, (_, row) => ({
        row,
        text: `  ${key}: ${names.slice(row * NAMES_A_ROW, (row + 1) * NAMES_A_ROW).join(', ')}`,
      })),
    );
    // In a long list every folder has its first row before any has a second, so that a cut hides few whole folders.
    const ordered = rows.length > LONG_LIST_ROWS ? rows.sort((a, b) => a.row - b.row) : rows;
    const heading = `${HEADINGS[group]} (${count(members.length, 'file')}):`;
    return members.length === 0 ? [] : [heading, ...ordered.map(({ text }) => text)];
  });
}
