import { structuredPatch } from 'diff';
import { isBinary } from '../../util/files.js';
import { LARGE_BYTES, type Objects } from '../git/objects.js';
import type { Difference } from '../git/trees.js';

/** Past these, comparing here would hold the event loop for longer than starting git does. */
const MAX_BYTES = 2 ** 18;
const MAX_EDITS = 200;
const TIMEOUT_MS = 50;

/** The lines of a unified diff, from its first `@@` on. */
export function findHunks(objects: Objects, { before, after }: Difference): string[] | 'binary' | 'too hard' {
  const [older, newer] = [before, after].map((entry) =>
    entry ? objects.readUpTo(entry.id, LARGE_BYTES) : Buffer.alloc(0),
  );
  if (!older || !newer) return 'too hard';
  if (isBinary(older) || isBinary(newer)) return 'binary';
  if (Math.max(older.length, newer.length) > MAX_BYTES) return 'too hard';
  // As bytes, two lines that are not UTF-8 still differ.
  const [oldText, newText] = [older.toString('latin1'), newer.toString('latin1')];
  if (!oldText || !newText) return wholeFile(oldText || newText, oldText ? '-' : '+');
  const patch = structuredPatch('', '', oldText, newText, '', '', {
    context: 3,
    maxEditLength: MAX_EDITS,
    timeout: TIMEOUT_MS,
  });
  if (!patch) return 'too hard';
  return patch.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
}

function wholeFile(text: string, sign: '+' | '-'): string[] {
  if (!text) return [];
  const lines = text
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => sign + line);
  const header = sign === '+' ? `@@ -0,0 +1,${lines.length} @@` : `@@ -1,${lines.length} +0,0 @@`;
  return [header, ...lines, ...(text.endsWith('\n') ? [] : ['\\ No newline at end of file'])];
}
