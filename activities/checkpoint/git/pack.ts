import { hash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';
import { crc32, inflateSync } from 'node:zlib';
import type { Pace } from '../pace.js';
import { digest } from './bytes.js';
import { applyDelta, sizeBytes } from './delta.js';
import { publish } from './publish.js';

export interface GitObject {
  type: 'commit' | 'tree' | 'blob';
  content: Buffer;
}

/** What a pack's index says of one object. */
interface Row {
  id: string;
  crc: number;
  offset: number;
}

export interface Pack {
  path: string;
  index: Buffer;
}

const TYPE_CODES = { commit: 1, tree: 2, blob: 3, delta: 7 };
const ID_BYTES = 20;
const ENTRIES_AT = 12;
const FANOUT_AT = 8;
const IDS_AT = FANOUT_AT + 256 * 4;
const MAX_HEADER_BYTES = 8 + ID_BYTES;

/** An object as it lies in a pack: its type and size, the id of its base if it is a delta, then its deflated content. */
export function packEntry(type: keyof typeof TYPE_CODES, size: number, deflated: Buffer, baseId = ''): Buffer {
  const first = Buffer.from([(size > 0x0f ? 0x80 : 0) | (TYPE_CODES[type] << 4) | (size & 0x0f)]);
  return Buffer.concat([first, ...(size > 0x0f ? [sizeBytes(size >>> 4)] : []), Buffer.from(baseId, 'hex'), deflated]);
}

/** Writes a pack and its index, in version 2 of git's formats. It holds all that `old` does, and these entries by id. */
export async function writePack(
  folder: string,
  entries: ReadonlyMap<string, Buffer>,
  pace: Pace,
  old?: { bytes: Buffer; index: Buffer },
): Promise<void> {
  const rows = old ? rowsOf(old.index) : [];
  const kept = old?.bytes.subarray(ENTRIES_AT, -ID_BYTES) ?? Buffer.alloc(0);
  let offset = ENTRIES_AT + kept.length;
  for (const [id, entry] of entries) {
    if (pace.due) await pace.rest();
    rows.push({ id, crc: crc32(entry), offset });
    offset += entry.length;
  }
  const parts = [Buffer.from('PACK'), words([2, rows.length]), kept, Buffer.concat([...entries.values()])];
  const checksum = await digest(parts, pace);
  const name = `objects/pack/pack-${checksum.toString('hex')}`;
  // Readers find a pack by its index, so that comes last.
  await publish(folder, `${name}.pack`, [...parts, checksum]);
  await publish(folder, `${name}.idx`, buildIndex(rows, checksum));
}

function buildIndex(rows: Row[], packChecksum: Buffer): Buffer {
  rows.sort((a, b) => (a.id < b.id ? -1 : 1));
  const ids = Buffer.from(rows.map(({ id }) => id).join(''), 'hex');
  let count = 0;
  const fanout = Array.from({ length: 256 }, (_, byte) => {
    while (ids[count * ID_BYTES] === byte) count++;
    return count;
  });
  const [crcs, offsets] = [words(rows.map(({ crc }) => crc)), words(rows.map(({ offset }) => offset))];
  const body = Buffer.concat([words([0xff744f63, 2, ...fanout]), ids, crcs, offsets, packChecksum]);
  return Buffer.concat([body, hash('sha1', body, 'buffer')]);
}

function rowsOf(index: Buffer): Row[] {
  const count = countUpTo(index, 255);
  return Array.from({ length: count }, (_, at) => ({
    id: index.toString('hex', IDS_AT + at * ID_BYTES, IDS_AT + (at + 1) * ID_BYTES),
    crc: index.readUInt32BE(IDS_AT + count * ID_BYTES + at * 4),
    offset: offsetAt(index, at),
  }));
}

/** Where an object lies in the pack of this index. */
export function findOffset(index: Buffer, id: Buffer): number | undefined {
  const [first, second] = [id[0] ?? 0, id[1] ?? 0];
  for (let at = countUpTo(index, first - 1), end = countUpTo(index, first); at < end; at++) {
    const start = IDS_AT + at * ID_BYTES;
    const found = index[start + 1] ?? 0;
    if (found > second) break;
    if (found === second && index[start + 2] === id[2] && id.compare(index, start, start + ID_BYTES) === 0)
      return offsetAt(index, at);
  }
  return undefined;
}

/** How many ids begin with this byte or a lower one. */
function countUpTo(index: Buffer, byte: number): number {
  return byte < 0 ? 0 : index.readUInt32BE(FANOUT_AT + byte * 4);
}

function offsetAt(index: Buffer, at: number): number {
  return index.readUInt32BE(IDS_AT + countUpTo(index, 255) * (ID_BYTES + 4) + at * 4);
}

/** Undefined if the object, or the base that it is a delta of, is over `maxBytes`. */
export function readPacked(pack: Pack, offset: number, maxBytes: number): Buffer | undefined {
  const { size, length, baseId } = parseHeader(readAt(pack.path, offset, MAX_HEADER_BYTES));
  if (size > maxBytes) return undefined;
  // A pack does not say where an entry ends. Deflating never grows content by this much, and inflating stops in time.
  const deflated = readAt(pack.path, offset + length, Math.ceil(size * 1.15) + 64);
  const content = inflateSync(deflated, { chunkSize: size + 64 });
  if (!baseId) return content;
  const base = readPacked(pack, findOffset(pack.index, baseId) ?? 0, maxBytes);
  return base && applyDelta(base, content);
}

/** The whole object that this one is a delta of, or else this one. Its deflated content runs on into the rest of the pack. */
export function baseIn(bytes: Buffer, index: Buffer, id: string): { id: string; deflated: Buffer } {
  const entry = bytes.subarray(findOffset(index, Buffer.from(id, 'hex')));
  const { length, baseId } = parseHeader(entry);
  return baseId ? baseIn(bytes, index, baseId.toString('hex')) : { id, deflated: entry.subarray(length) };
}

function parseHeader(entry: Buffer): { size: number; length: number; baseId?: Buffer } {
  const length = entry.findIndex((byte) => byte < 0x80) + 1;
  const high = entry.subarray(1, length).reduceRight((sum, byte) => sum * 128 + (byte & 0x7f), 0);
  const size = high * 16 + (entry.readUInt8(0) & 0x0f);
  if (((entry.readUInt8(0) >> 4) & 7) !== TYPE_CODES.delta) return { size, length };
  return { size, length: length + ID_BYTES, baseId: entry.subarray(length, length + ID_BYTES) };
}

function readAt(path: string, position: number, length: number): Buffer {
  const fd = openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(fd, bytes, { position }));
  } finally {
    closeSync(fd);
  }
}

function words(values: number[]): Buffer {
  const bytes = Buffer.alloc(values.length * 4);
  values.forEach((value, at) => bytes.writeUInt32BE(value, at * 4));
  return bytes;
}
