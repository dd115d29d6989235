import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { deflate, deflateSync, inflate } from 'node:zlib';
import type { Pace } from '../pace.js';

/** Below this, handing content to another thread costs more than deflating it. */
const THREAD_BYTES = 32 * 2 ** 10;
const SLICE_BYTES = 2 ** 20;

export function compress(content: Buffer): Buffer | Promise<Buffer> {
  const chunkSize = content.length + 128;
  if (content.length >= THREAD_BYTES) return promisify(deflate)(content, { level: 1, chunkSize });
  // Most of the cost of a small file is in setting up zlib's tables, so they are no larger than it needs.
  const windowBits = Math.min(15, Math.ceil(Math.log2(content.length + 512)));
  return deflateSync(content, { level: 1, chunkSize, windowBits, memLevel: windowBits - 7 });
}

export function decompress(deflated: Buffer): Promise<Buffer> {
  return promisify(inflate)(deflated, { chunkSize: SLICE_BYTES });
}

/** The SHA-1 of large content, hashed in slices so that other goals can run. */
export async function digest(parts: readonly Buffer[], pace: Pace): Promise<Buffer> {
  const hash = createHash('sha1');
  for (const part of parts) {
    for (let at = 0; at < part.length; at += SLICE_BYTES) {
      if (pace.due) await pace.rest();
      hash.update(part.subarray(at, at + SLICE_BYTES));
    }
  }
  return hash.digest();
}
