// A file's encoding is given by its BOM, or is UTF-8 if the bytes are valid as that. Nothing else is detected.
import { isAscii, isUtf8 } from 'node:buffer';
import { readSync } from 'node:fs';
import iconv from 'iconv-lite';
import { isBinary } from '../../util/files.js';
import { attempt } from '../../util/inspect.js';
import type { Opened } from './open.js';

export interface Encoding {
  name: string;
  /** Empty if the file has none. */
  bom: Buffer;
  /** Nothing says which encoding it is. Windows-1252 then stands in, since it gives each byte a character. */
  isAssumed: boolean;
}

const NO_BOM = Buffer.alloc(0);
export const UTF8: Encoding = { name: 'UTF-8', bom: NO_BOM, isAssumed: false };
/** Node's Latin-1, which iconv-lite calls `binary`. Its own `latin1` is Windows-1252, as on the web. */
export const LATIN1: Encoding = { ...UTF8, name: 'binary' };

/** UTF-32LE comes before UTF-16LE, whose BOM is the start of its own. */
const WITH_BOM: Encoding[] = Object.entries({
  'UTF-8': 'efbbbf',
  'UTF-32LE': 'fffe0000',
  'UTF-32BE': '0000feff',
  'UTF-16LE': 'fffe',
  'UTF-16BE': 'feff',
}).map(([name, hex]) => ({ name, bom: Buffer.from(hex, 'hex'), isAssumed: false }));
const ASCII_SAMPLE = 'Az09 +-\n';
const BINARY_TEST_BYTES = 8000;

/** Undefined for a binary file. `named` is the encoding that the model gave, which is used if the bytes do not decide. */
export function encodingIn(bytes: Buffer, named?: string): Encoding | undefined {
  const marked = WITH_BOM.find(({ bom }) => bom.equals(bytes.subarray(0, bom.length)));
  if (marked ? decode(bytes.subarray(0, BINARY_TEST_BYTES), marked).includes('\0') : isBinary(bytes)) return undefined;
  const known = marked ?? (isUtf8(bytes) ? UTF8 : undefined);
  if (!named) return known ?? { name: 'Windows-1252', bom: NO_BOM, isAssumed: true };
  if (known && plainName(named) === plainName(known.name)) return known;
  if (known && !isAscii(bytes)) throw new Error(`The file is ${known.name}, not ${named}. Leave encoding out.`);
  if (attempt(() => iconv.encode(ASCII_SAMPLE, named).toString('latin1')) !== ASCII_SAMPLE)
    throw new Error(`${named} cannot be used as encoding. Give one such as latin1, windows-1251 or shift_jis.`);
  return { name: named, bom: NO_BOM, isAssumed: false };
}

/** The text, without its BOM. */
export function decode(bytes: Buffer, { name, bom }: Encoding): string {
  return iconv.decode(bytes.subarray(bom.length), name, { stripBOM: false });
}

/** The text of a file that is about to be changed, which must come back as the same bytes. */
export function decodeExactly(bytes: Buffer, encoding: Encoding, path: string): string {
  const text = decode(bytes, encoding);
  if (attempt(() => toBytes(text, encoding))?.equals(bytes)) return text;
  throw new Error(`${path} has bytes that ${encoding.name} cannot keep, so nothing was written. Use a command.`);
}

/** The bytes of a file's new text. Throws if they would not read back as that text. `before` is its old text. */
export function encode(text: string, encoding: Encoding, before: string, path: string): Buffer {
  if (encoding.isAssumed) {
    // A character that the file already has goes back as the same byte, whatever the encoding really is.
    const used = nonAsciiIn(before);
    const added = [...nonAsciiIn(text)].find((character) => !used.has(character));
    if (added) {
      throw new Error(
        `${path} is not UTF-8 and has no BOM, so the bytes for "${added}" are unknown. Nothing was written. ` +
          'Give its encoding (such as latin1 or windows-1252), or write the character as an escape.',
      );
    }
  } else if (!encoding.name.startsWith('UTF-')) {
    const lost = [...nonAsciiIn(text)].find(
      (character) => attempt(() => decode(toBytes(character, encoding), encoding)) !== character,
    );
    if (lost) {
      throw new Error(
        `${path} is ${encoding === LATIN1 ? 'Latin-1' : encoding.name}, which has no "${lost}". Nothing was written. Write it as an escape, or convert the file with a command.`,
      );
    }
  }
  return toBytes(text, encoding);
}

/** At most `max` bytes from the start of a file. A cut is made after a line, so that it splits no UTF-8 character. */
export function headOf({ fd, stats }: Opened, max: number): Buffer {
  const buffer = Buffer.allocUnsafe(Math.min(stats.size, max));
  const head = buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, 0));
  return stats.size > max ? head.subarray(0, head.lastIndexOf('\n') + 1 || max) : head;
}

function toBytes(text: string, { name, bom }: Encoding): Buffer {
  return Buffer.concat([bom, iconv.encode(text, name)]);
}

function nonAsciiIn(text: string): Set<string> {
  return new Set(text.replace(/\p{ASCII}+/gu, ''));
}

function plainName(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, '');
}
