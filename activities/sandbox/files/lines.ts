import { readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import iconv from 'iconv-lite';
import type { Encoding } from './encoding.js';

const CHUNK_BYTES = 1 << 16;
/** Far more than is ever shown of a line, so that a secret at the edge of what is shown is still whole. */
const LINE_CHARS = 1 << 17;
const MAX_BYTES = 1 << 30;

/** The lines of a file from line `first` on, in flat memory, giving way to other work. Returns how many it has. */
export async function* linesOf(fd: number, encoding: Encoding, first: number): AsyncGenerator<string, number> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const decoder = iconv.getDecoder(encoding.name, { stripBOM: false });
  let line = '';
  let number = 1;
  for (let position = encoding.bom.length, size = -1; size !== 0; position += size) {
    if (position > MAX_BYTES) throw new Error('That is more than 1 GiB into the file. Use tail or sed in the shell.');
    size = readSync(fd, buffer, 0, CHUNK_BYTES, position);
    const chunk = size > 0 ? decoder.write(Buffer.from(buffer.subarray(0, size))) : (decoder.end() ?? '');

    for (let start = 0; start < chunk.length; ) {
      const newline = chunk.indexOf('\n', start);
      if (line.length < LINE_CHARS) line += chunk.slice(start, newline < 0 ? undefined : newline);
      if (newline < 0) break;
      if (number++ >= first) yield line;
      line = '';
      start = newline + 1;
    }
    if (size === CHUNK_BYTES) await setImmediate();
  }
  if (line === '') return number - 1;
  if (number >= first) yield line;
  return number;
}
