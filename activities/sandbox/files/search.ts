import { relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { createContext, Script } from 'node:vm';
import { count, some } from '../../../workflows/words.js';
import { errorCode, errorMessage, isWithin } from '../../util/files.js';
import type { FileAccess } from './access.js';
import { walk } from './walk.js';

export interface SearchInput {
  /** A JavaScript regular expression, tried on each line. A leading `(?i)` ignores case. */
  pattern: string;
  /** A file or folder. The default is the workspace. */
  path?: string;
}

const MAX_CHARS = 12_000;
const LINE_CHARS = 240;
const SKIPS_NAMED = 10;
const SEARCH_MS = 20_000;
/** Files are read for this long, then matched, and then other work has its turn. */
const BATCH_MS = 10;
const MATCH_MS = 1000;

/** Matching lines as `path:line: text`. It says what it left out, since "no match" may be taken as proof. */
export async function search({ pattern, path }: SearchInput, cwd: string, access: FileAccess): Promise<string> {
  const regex = compile(pattern);
  const root = access.locate(path || access.workspace, cwd, 'read').path;
  const nameOf = (file: string): string =>
    JSON.stringify((isWithin(cwd, file) && relative(cwd, file)) || file).slice(1, -1);
  const inTime = timeLimiter();
  const deadline = performance.now() + SEARCH_MS;
  const visits = walk(root, access);
  const found: string[] = [];
  const skipped: string[] = [];
  const generated: string[] = [];
  const assumed: string[] = [];
  let room = MAX_CHARS;
  let searched = 0;
  let isDone = false;

  const match = (file: string, text: string): void => {
    for (const [index, line] of text.split(/\r?\n/).entries()) {
      const at = room > 0 ? line.search(regex) : -1;
      if (at < 0) continue;
      const start = line.length > LINE_CHARS ? Math.max(0, at - LINE_CHARS / 3) : 0;
      const hit = `${nameOf(file)}:${index + 1}: ${line.slice(start, start + LINE_CHARS)}`;
      found.push(hit);
      room -= hit.length + 1;
    }
  };

  while (!isDone && room > 0 && performance.now() < deadline) {
    const batch = new Map<string, string>();
    for (const until = performance.now() + BATCH_MS; !isDone && performance.now() < until; ) {
      const next = visits.next();
      if (next.done) isDone = true;
      // Redacted first, or a pattern could spell a secret out by what it matches.
      else if (next.value.kind === 'text') batch.set(next.value.path, access.secrets.redact(next.value.text));
      else if (next.value.kind === 'skipped') skipped.push(nameOf(next.value.path));
      else if (next.value.kind === 'generated') generated.push(nameOf(next.value.path));
      if (!next.done && next.value.kind === 'text' && next.value.isAssumed) assumed.push(nameOf(next.value.path));
    }
    inTime(() => batch.forEach((text, file) => match(file, text)));
    searched += batch.size;
    await setImmediate();
  }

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

/** Only a script's timeout can stop a regular expression that is running. */
function timeLimiter(): (task: () => void) => void {
  const context = createContext();
  const script = new Script('task()');
  return (task) => {
    try {
      script.runInContext(Object.assign(context, { task }), { timeout: MATCH_MS });
    } catch (error) {
      if (errorCode(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      throw new Error('The pattern takes too long to match. Simplify it: avoid a repeat inside a repeat.');
    }
  };
}
