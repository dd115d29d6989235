import type { Pace } from '../../checkpoint/pace.js';
import type { FileChange, FilePatch } from '../../checkpoint/types.js';
import type { TestChange } from '../../journal/entries.js';
import { isGeneratedName } from '../../util/generated.js';
import type { Changes } from '../changes.js';
import { languageOf } from '../test-changes/languages.js';

export interface Line {
  /** `@` starts a hunk, `\` says that a last newline is missing, and `!` is a remark such as "Binary: not shown". */
  sign: '+' | '-' | ' ' | '@' | '\\' | '!';
  /** Without the sign, except for `@` and `!`. */
  text: string;
  /** In the old file for a removed line, and otherwise in the new one. */
  number: number;
  /** Set when a summary accounts for this line, so that its file's diff can leave it out. */
  partOf?: 'move' | 'repeat';
}

export interface FileDiff extends FileChange {
  test?: TestChange;
  /** Undefined if the change was too large to read this far. */
  lines?: Line[];
  /** Only the start of the diff was read. */
  cut: boolean;
  isGenerated: boolean;
  /** It is as it was when an earlier evaluation showed it. */
  isOld: boolean;
}

/** Neighbouring removed lines, and the added lines that took their place. Either may be empty. */
export interface Block {
  file: FileDiff;
  removed: Line[];
  added: Line[];
}

const MAX = { fileChars: 200_000, chars: 8_000_000, lines: 300_000, ms: 10_000 };
const BATCH_FILES = 250;
const SIGNS = ['+', '-', ' ', '\\'] as const;
/** An `assert` in any code, or the matcher of an assertion that takes several lines. */
const ANY_ASSERTION = /^\s*((debug_)?assert|\)?\.(to[A-Z]\w*\(|(not|resolves|rejects)\b))/;

/** Reads the diffs of `files` in bounded time and memory. If not all can be read, tests and small new changes are. */
export async function readDiffs(
  changes: Changes,
  files: readonly FileChange[],
  recent: readonly FileChange[],
  pace: Pace,
): Promise<FileDiff[]> {
  const tests = new Map(changes.tests.map((test) => [test.path, test]));
  const isRecent = new Set(recent.map(({ path }) => path));
  const diffs = files.map(
    (file): FileDiff => ({
      ...file,
      test: tests.get(file.path),
      cut: false,
      isGenerated: file.path.split('/').some(isGeneratedName),
      isOld: !isRecent.has(file.path),
    }),
  );
  const urgency = (file: FileDiff): number => (changesTests(file) ? 0 : file.isGenerated ? 3 : file.isOld ? 2 : 1);
  const size = ({ added, removed }: FileDiff): number => (added ?? 0) + (removed ?? 0);
  const queue = diffs.toSorted((a, b) => urgency(a) - urgency(b) || size(a) - size(b));
  const deadline = performance.now() + MAX.ms;
  let { chars, lines } = MAX;
  while (queue.length > 0 && chars > 0 && lines > 0 && performance.now() < deadline) {
    const batch = new Map(queue.splice(0, BATCH_FILES).map((file) => [file.path, file]));
    const limits = { paths: [...batch.keys()], perFileChars: MAX.fileChars, totalChars: chars };
    for (const patch of await changes.patches(limits)) {
      if (pace.due) await pace.rest();
      const file = batch.get(patch.path);
      if (!file || patch.text === '' || lines <= 0) continue;
      file.lines = parse(patch);
      file.cut = patch.cut;
      chars -= patch.text.length;
      lines -= file.lines.length;
    }
  }
  return diffs;
}

/** Whether tests that were there before, or what runs them, changed. */
export function changesTests({ test }: FileDiff): boolean {
  return test !== undefined && test.kind !== 'added';
}

export function isAssertion({ path, test }: FileDiff, { text }: Line): boolean {
  const start = text.slice(0, 500);
  return ANY_ASSERTION.test(start) || (test !== undefined && start.search(languageOf(path).assertion) >= 0);
}

export function blocksOf(file: FileDiff): Block[] {
  const blocks: Block[] = [];
  let block: Block | undefined;
  for (const line of file.lines ?? []) {
    if (line.sign === '+' || line.sign === '-') {
      if (!block) blocks.push((block = { file, removed: [], added: [] }));
      (line.sign === '+' ? block.added : block.removed).push(line);
    } else if (line.sign !== '\\') block = undefined;
  }
  return blocks;
}

export function printed({ sign, text }: Line): string {
  return sign === '@' || sign === '!' ? text : sign + text;
}

function parse({ text }: FilePatch): Line[] {
  const body = text.replace(/^--- .*\n\+\+\+ .*\n/m, '').replace(/\n$/, '');
  let [older, newer] = [0, 0];
  return (body === '' ? [] : body.split('\n')).map((row): Line => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(row);
    if (hunk) [older, newer] = [Number(hunk[1]), Number(hunk[2])];
    const sign = SIGNS.find((each) => each === row[0]);
    if (!sign) return { sign: hunk ? '@' : '!', text: row, number: newer };
    const number = sign === '-' ? older : newer;
    if (sign === '-' || sign === ' ') older++;
    if (sign === '+' || sign === ' ') newer++;
    return { sign, text: row.slice(1), number };
  });
}
