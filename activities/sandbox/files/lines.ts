import { readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';

const CHUNK_BYTES = 1 << 16;
const NEWLINE = 0x0a;
/** Far more than is ever shown of a line, so that a secret at the edge of what is shown is still whole. */
const LINE_BYTES = 1 << 17;
const MAX_BYTES = 1 << 30;

/** The lines of a file from line `first` on, in flat memory, giving way to other work. Returns how many it has. */
export async function* linesOf(fd: number, first: number): AsyncGenerator<string, number> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let pieces: Buffer[] = [];
  let length = 0;
  let number = 1;
  for (let position = 0; ; ) {
    const chunk = buffer.subarray(0, readSync(fd, buffer, 0, CHUNK_BYTES, position));
    if (chunk.length === 0) break;
    position += chunk.length;
    if (position > MAX_BYTES) throw new Error('That is more than 1 GiB into the file. Use tail or sed in the shell.');

    for (let start = 0; start < chunk.length; ) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline;
      if (number >= first && length < LINE_BYTES) pieces.push(Buffer.from(chunk.subarray(start, end)));
      length += end - start;
      if (newline < 0) break;
      if (number++ >= first) yield Buffer.concat(pieces).toString();
      pieces = [];
      length = 0;
      start = end + 1;
    }
    if (chunk.length === CHUNK_BYTES) await setImmediate();
  }
  if (length === 0) return number - 1;
  if (number >= first) yield Buffer.concat(pieces).toString();
  return number;
}
