import { closeSync, readdirSync } from 'node:fs';
import { lineRedactor } from '../secrets/tokens.js';
import { headOf, UTF8 } from './encoding.js';
import { linesOf } from './lines.js';
import { type Opened, open } from './open.js';
import { LARGEST_LOADED } from './save.js';
import type { FileAccess } from './access.js';

export interface ReadInput {
  path: string;
  /** The first line to show, counted from 1. */
  offset?: number;
  limit?: number;
  maxChars?: number;
  encoding?: string;
}

const LINE_CHARS = 2000;
/** A private key is known by its first line, which can lie this far above the first line that is shown. */
const KEY_LINES = 120;

/** A file's lines with their numbers, or a folder's entries. */
export async function read(input: ReadInput, cwd: string, access: FileAccess): Promise<string> {
  const { limit = Infinity, maxChars = 30_000 } = input;
  // A model that counts from 0 means the first line too.
  const offset = input.offset || 1;
  if (!Number.isInteger(offset) || offset < 1) throw new Error('offset must be a line number, counted from 1.');
  if (!(limit >= 1)) throw new Error('limit must be 1 or more.');

  const place = access.locate(input.path, cwd, 'read');
  const opened = open(place);
  try {
    const isFolder = opened.stats.isDirectory();
    const encoding = isFolder ? UTF8 : access.encodingAt(place, headOf(opened, LARGEST_LOADED), input.encoding);
    if (!encoding) return `${place.path} is a binary file of ${opened.stats.size} bytes.`;
    const note = encoding.isAssumed
      ? `\n[Not UTF-8, so shown as ${encoding.name}. If it reads wrongly, give its encoding.]`
      : '';
    const first = Math.max(1, offset - KEY_LINES);
    const lines = isFolder ? entriesOf(opened, first) : linesOf(opened.fd, encoding, first);
    const redact = lineRedactor(access.secrets.redact);
    const shown: string[] = [];
    let room = maxChars;
    let next = await lines.next();
    for (let above = first; above < offset && !next.done; above++, next = await lines.next()) redact(next.value);
    for (; !next.done; next = await lines.next()) {
      const number = offset + shown.length;
      const text = shorten(redact(next.value.replace(/\r$/, '')), Math.min(LINE_CHARS, maxChars));
      const line = isFolder ? text : `${number}\t${text}`;
      room -= line.length + 1;
      if (shown.length >= limit || (room < 0 && shown.length > 0)) {
        return `${shown.join('\n')}${note}\n[There is more. Read on with offset ${number}.]`;
      }
      shown.push(line);
    }
    if (shown.length > 0) return shown.join('\n') + note;
    if (next.value === 0) return `${place.path} is an empty ${isFolder ? 'folder' : 'file'}.`;
    throw new Error(`offset ${offset} is past the end: ${place.path} ends at ${next.value}.`);
  } finally {
    closeSync(opened.fd);
  }
}

function* entriesOf({ handle }: Opened, first: number): Generator<string, number> {
  const names = readdirSync(handle, { withFileTypes: true })
    .map((entry) => JSON.stringify(entry.name).slice(1, -1) + (entry.isDirectory() ? '/' : ''))
    .sort();
  yield* names.slice(first - 1);
  return names.length;
}

function shorten(line: string, most: number): string {
  return line.length <= most
    ? line
    : `${line.slice(0, most)} [The line goes on. A command such as cut shows the rest.]`;
}
