import { hash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';
import { crc32, inflateSync } from 'node:zlib';

export interface GitObject {
  type: keyof typeof TYPE_CODES;
  content: Buffer;
}

const TYPE_CODES = { commit: 1, tree: 2, blob: 3 };
const ID_BYTES = 20;
const FANOUT_AT = 8;
const IDS_AT = FANOUT_AT + 256 * 4;

/** An object as it lies in a pack: its type and size in groups of seven bits, then its deflated content. */
export function packEntry({ type, content }: GitObject, deflated: Buffer): Buffer {
  const header = [(TYPE_CODES[type] << 4) | (content.length & 0x0f)];
  for (let rest = content.length >>> 4; rest > 0; rest >>>= 7) header.push(rest & 0x7f);
  const marked = header.map((byte, at) => (at < header.length - 1 ? byte | 0x80 : byte));
  return Buffer.concat([Buffer.from(marked), deflated]);
}

/** A pack and its index, both in version 2 of git's formats, from entries by id. It holds no deltas. */
export function buildPack(entries: ReadonlyMap<string, Buffer>): { name: string; pack: Buffer; index: Buffer } {
  const sorted = [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
  const header = Buffer.concat([Buffer.from('PACK'), words([2, sorted.length])]);
  const pack = sealed([header, ...sorted.map(([, entry]) => entry)]);
  const checksum = pack.subarray(-ID_BYTES);

  const ids = Buffer.from(sorted.map(([id]) => id).join(''), 'hex');
  const fanout = Array.from(
    { length: 256 },
    (_, byte) => sorted.findLastIndex((_, at) => ids.readUInt8(at * ID_BYTES) <= byte) + 1,
  );
  let end = header.length;
  const offsets = sorted.map(([, entry]) => (end += entry.length) - entry.length);
  const crcs = sorted.map(([, entry]) => crc32(entry));
  const index = sealed([words([0xff744f63, 2, ...fanout]), ids, words(crcs), words(offsets), checksum]);
  return { name: `pack-${checksum.toString('hex')}`, pack, index };
}

/** Where an object lies in the pack of this index. */
export function findOffset(index: Buffer, id: Buffer): number | undefined {
  const upTo = (byte: number): number => (byte < 0 ? 0 : index.readUInt32BE(FANOUT_AT + byte * 4));
  const first = id.readUInt8(0);
  for (let at = upTo(first - 1); at < upTo(first); at++) {
    const start = IDS_AT + at * ID_BYTES;
    if (index[start + 1] === id[1] && id.compare(index, start, start + ID_BYTES) === 0) {
      return index.readUInt32BE(IDS_AT + upTo(255) * (ID_BYTES + 4) + at * 4);
    }
  }
  return undefined;
}

export function readPacked(path: string, offset: number): Buffer {
  const fd = openSync(path, 'r');
  try {
    const header = readAt(fd, offset, 8);
    const length = header.findIndex((byte) => byte < 0x80) + 1;
    const high = header.subarray(1, length).reduceRight((sum, byte) => sum * 128 + (byte & 0x7f), 0);
    const size = high * 16 + (header.readUInt8(0) & 0x0f);
    // A pack does not say where an entry ends. Deflating never grows content by this much, and inflating stops in time.
    return inflateSync(readAt(fd, offset + length, Math.ceil(size * 1.15) + 64));
  } finally {
    closeSync(fd);
  }
}

function readAt(fd: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(fd, bytes, { position }));
}

function words(values: number[]): Buffer {
  const bytes = Buffer.alloc(values.length * 4);
  values.forEach((value, at) => bytes.writeUInt32BE(value, at * 4));
  return bytes;
}

function sealed(parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  return Buffer.concat([body, hash('sha1', body, 'buffer')]);
}
