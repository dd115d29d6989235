import type { Pace } from '../pace.js';

const BLOCK_BYTES = 4096;
/** A block that is not where it was expected is looked for this far on either side. */
const SEARCH_BYTES = 4 * BLOCK_BYTES;
const MAX_INSERT_BYTES = 127;
/** The instruction to copy, with all four bytes of its offset and two of its length. */
const COPY = 0b1011_1111;

/** Git's instructions for making `content` from `base`. Undefined if more than `maxNewBytes` are not found in `base`. */
export async function makeDelta(
  base: Buffer,
  content: Buffer,
  maxNewBytes: number,
  pace: Pace,
): Promise<Buffer | undefined> {
  const parts = [sizeBytes(base.length), sizeBytes(content.length)];
  let [shift, newBytes] = [0, 0];
  for (let at = 0; at < content.length; at += BLOCK_BYTES) {
    if (pace.due) await pace.rest();
    const block = content.subarray(at, at + BLOCK_BYTES);
    const from = findNear(base, block, at + shift) ?? findNear(base, block, at + base.length - content.length);
    if (from === undefined) {
      if ((newBytes += block.length) > maxNewBytes) return undefined;
      parts.push(insert(block));
    } else {
      shift = from - at;
      parts.push(copy(from, block.length));
    }
  }
  return Buffer.concat(parts);
}

/** Understands only the instructions that `makeDelta` writes. */
export function applyDelta(base: Buffer, delta: Buffer): Buffer {
  const parts: Buffer[] = [];
  let at = 0;
  for (let sizes = 0; sizes < 2; at++) if (delta.readUInt8(at) < 0x80) sizes++;
  while (at < delta.length) {
    const code = delta.readUInt8(at++);
    if (code === COPY) {
      const from = delta.readUInt32LE(at);
      parts.push(base.subarray(from, from + delta.readUInt16LE(at + 4)));
      at += 6;
    } else parts.push(delta.subarray(at, (at += code)));
  }
  return Buffer.concat(parts);
}

function findNear(base: Buffer, block: Buffer, expected: number): number | undefined {
  if (expected >= 0 && block.equals(base.subarray(expected, expected + block.length))) return expected;
  const start = Math.max(0, expected - SEARCH_BYTES);
  const found = base.subarray(start, start + 2 * SEARCH_BYTES + block.length).indexOf(block);
  return found < 0 ? undefined : start + found;
}

function copy(from: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(7);
  bytes.writeUInt16LE(length, bytes.writeUInt32LE(from, bytes.writeUInt8(COPY)));
  return bytes;
}

function insert(block: Buffer): Buffer {
  const parts: Buffer[] = [];
  for (let at = 0; at < block.length; at += MAX_INSERT_BYTES) {
    const piece = block.subarray(at, at + MAX_INSERT_BYTES);
    parts.push(Buffer.from([piece.length]), piece);
  }
  return Buffer.concat(parts);
}

/** Seven bits a byte, lowest first. The top bit says that more follow. */
export function sizeBytes(size: number): Buffer {
  const bytes: number[] = [];
  let rest = size;
  for (; rest > 0x7f; rest >>>= 7) bytes.push((rest & 0x7f) | 0x80);
  return Buffer.from([...bytes, rest]);
}
