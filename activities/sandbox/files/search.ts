import { relative } from 'node:path';
import { count, some } from '../../../workflows/words.js';
import { errorMessage, isWithin } from '../../util/files.js';
import { withThread } from '../../util/thread.js';
import type { FileAccess } from './access.js';
import type { MatchInput } from './match-main.js';
import { walk } from './walk.js';

export interface SearchInput {
  /** A JavaScript regular expression, tried on each line. A leading `(?i)` ignores case. */
  pattern: string;
  /** A file or folder. The default is the workspace. */
  path?: string;
}

const MAX_CHARS = 12_000;
const SKIPS_NAMED = 10;
const SEARCH_MS = 20_000;
/** Files are read for this long, and other work has its turn while they are matched. */
const BATCH_MS = 10;
const MATCH_MS = 3000;
const TOO_SLOW = 'The pattern takes too long to match. Simplify it: avoid a repeat inside a repeat.';

/** Matching lines as `path:line: text`. It says what it left out, since "no match" may be taken as proof. */
export async function search({ pattern, path }: SearchInput, cwd: string, access: FileAccess): Promise<string> {
  const regex = compile(pattern);
  const root = access.locate(path || access.workspace, cwd, 'read').path;
  const nameOf = (file: string): string =>
    JSON.stringify((isWithin(cwd, file) && relative(cwd, file)) || file).slice(1, -1);
  const deadline = performance.now() + SEARCH_MS;
  const visits = walk(root, access);
  const found: string[] = [];
  const skipped: string[] = [];
  const generated: string[] = [];
  const assumed: string[] = [];
  let room = MAX_CHARS;
  let searched = 0;
  let isDone = false;

  const readBatch = (): MatchInput['files'] => {
    const files: MatchInput['files'] = [];
    for (const until = performance.now() + BATCH_MS; !isDone && performance.now() < until; ) {
      const { done, value: visit } = visits.next();
      if (done) isDone = true;
      else if (visit.kind === 'skipped') skipped.push(nameOf(visit.path));
      else if (visit.kind === 'generated') generated.push(nameOf(visit.path));
      else if (visit.kind === 'text') {
        // Redacted first, or a pattern could spell a secret out by what it matches.
        files.push({ name: nameOf(visit.path), text: access.secrets.redact(visit.text) });
        if (visit.isAssumed) assumed.push(nameOf(visit.path));
      }
    }
    return files;
  };

  await withThread<MatchInput, string[], void>('activities/sandbox/files/match-main.js', async (match) => {
    while (!isDone && room > 0 && performance.now() < deadline) {
      const [files, timeout] = [readBatch(), AbortSignal.timeout(MATCH_MS)];
      const hits = await match({ regex, files, room }, timeout).catch((error: unknown) => {
        throw timeout.aborted ? new Error(TOO_SLOW) : error;
      });
      found.push(...hits);
      room -= hits.reduce((sum, hit) => sum + hit.length + 1, 0);
      searched += files.length;
    }
  });

  if (found.length === 0) found.push(`No match in ${count(searched, 'text file')}.`);
  if (room <= 0) found.push('[There may be more matches. Narrow the pattern or the path.]');
  else if (!isDone) found.push('[The search ran out of time and is incomplete. Narrow the path.]');
  if (skipped.length > 0) {
    found.push(`[Not searched (dependencies, caches, too large or unreadable): ${some(skipped, SKIPS_NAMED)}]`);
  }
  if (generated.length > 0) {
    found.push(`[Generated, so searched only if given as the path: ${some(generated, SKIPS_NAMED)}]`);
  }
  if (assumed.length > 0) found.push(`[Not UTF-8, so searched as Windows-1252: ${some(assumed, SKIPS_NAMED)}]`);
  return found.join('\n');
}

function compile(pattern: string): RegExp {
  try {
    return pattern.startsWith('(?i)') ? new RegExp(pattern.slice(4), 'i') : new RegExp(pattern);
  } catch (error) {
    throw new Error(`The pattern must be a JavaScript regular expression. ${errorMessage(error)}`);
  }
}
