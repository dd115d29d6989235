import type { Entry } from '../../activities/journal/entries.js';
import { UserError } from '../../activities/util/user-error.js';
import { findFolder } from '../goals/find.js';
import { assertHasTurn, logEntries } from '../goals/log-entries.js';
import type { Invocation } from '../invocation.js';
import { parseFrom, turnNumber, wholeNumber } from '../settings/values.js';
import { stream } from '../views/terminal.js';
import { isInTranscript, transcriber } from '../views/transcript.js';
import { visibleJson } from '../views/visible.js';

export async function logs(invocation: Invocation<{ follow?: boolean; turn?: string; tail?: string }>): Promise<void> {
  const { options } = invocation;
  const { json = false, follow = false } = options;
  const turn = options.turn === undefined ? undefined : parseFrom('--turn', options.turn, turnNumber);
  const tail = options.tail === undefined ? undefined : parseFrom('--tail', options.tail, lineCount);
  const folder = await findFolder(invocation, invocation.args[0]);
  if (turn !== undefined) await assertHasTurn(folder, turn, follow);

  const isWanted = json ? (): boolean => true : isInTranscript;
  const read = (following: boolean): Lines => linesOf(logEntries(folder, { follow: following, turn, isWanted }), json);
  // The journal is read twice, since keeping the last lines would take memory in step with --tail.
  const total = tail === undefined ? Infinity : await countOf(read(false));
  const lines = tail === undefined ? read(follow) : between(read(follow), total - tail, follow ? Infinity : total);
  if (json && !follow) return printArray(lines);
  for await (const some of lines) await stream(`${some.join('\n')}\n`);
}

/** The lines of one entry at a time, at least one. As JSON, an entry is one line. */
type Lines = AsyncIterable<string[]>;

async function* linesOf(entries: AsyncIterable<Entry>, json: boolean): Lines {
  const transcribe = transcriber();
  for await (const entry of entries) {
    const lines = json ? [visibleJson(entry)] : transcribe(entry).split('\n').slice(0, -1);
    if (lines.length > 0) yield lines;
  }
}

async function countOf(lines: Lines): Promise<number> {
  let total = 0;
  for await (const { length } of lines) total += length;
  return total;
}

async function* between(lines: Lines, start: number, end: number): Lines {
  let passed = 0;
  for await (const some of lines) {
    const wanted = some.slice(Math.max(0, start - passed), end - passed);
    if (wanted.length > 0) yield wanted;
    passed += some.length;
    if (passed >= end) return;
  }
}

async function printArray(entries: Lines): Promise<void> {
  let separator = '';
  await stream('[');
  for await (const [entry] of entries) {
    await stream(`${separator}\n${entry}`);
    separator = ',';
  }
  await stream('\n]\n');
}

function lineCount(text: string): number {
  try {
    return text.trim() === '0' ? 0 : wholeNumber(text);
  } catch {
    throw new UserError('give a number of lines, such as 50');
  }
}
