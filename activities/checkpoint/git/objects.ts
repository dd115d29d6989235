import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { errorCode } from '../../util/files.js';
import { findOffset, type GitObject, type Pack, readPacked } from './pack.js';

/** From this size on, an object is handled in slices or on another thread, and its later versions are stored as deltas. */
export const LARGE_BYTES = 2 ** 20;
const MAX_HEADER_BYTES = 32;

export interface PendingObject extends GitObject {
  /** For a large object, the version that it replaces. */
  earlier?: string | undefined;
}

/**
 * Reads the objects of our git directory, without the cost of starting git. They never change once written, but any
 * process may move a large one into a new pack.
 */
export class Objects {
  #packs: Pack[] | undefined;
  /** Whether the folder for each id prefix exists. It saves a first checkpoint a disk look-up for every object. */
  readonly #looseFolders = new Map<string, boolean>();

  /** Objects that are not on disk yet. Only this process can read them. */
  readonly pending = new Map<string, PendingObject>();

  pendingBytes = 0;

  lastFlush = Promise.resolve();

  constructor(readonly folder: string) {}

  /** May miss what another process has just written; writing that again does no harm. */
  has(id: string): boolean {
    if (this.pending.has(id) || this.findPacked(id)) return true;
    const prefix = id.slice(0, 2);
    if (!this.#looseFolders.has(prefix))
      this.#looseFolders.set(prefix, existsSync(join(this.folder, 'objects', prefix)));
    return this.#looseFolders.get(prefix) === true && existsSync(join(this.folder, looseName(id)));
  }

  noteLoose(id: string): void {
    this.#looseFolders.set(id.slice(0, 2), true);
  }

  read(id: string): Buffer {
    return this.readUpTo(id, 2 ** 31) as Buffer;
  }

  /** Undefined for a larger object, which is not unpacked. */
  readUpTo(id: string, maxBytes: number): Buffer | undefined {
    try {
      const content = this.pending.get(id)?.content ?? this.#readStored(id, maxBytes);
      return content && content.length <= maxBytes ? content : undefined;
    } catch (error) {
      if (errorCode(error) === 'ERR_BUFFER_TOO_LARGE') return undefined;
      if (errorCode(error) !== 'ENOENT') throw error;
      if (this.loadPacks()) return this.readUpTo(id, maxBytes);
      throw new Error(`The checkpoints in ${this.folder} are damaged: object ${id} is missing.`, { cause: error });
    }
  }

  /** Lists the packs again. True if the list has changed. */
  loadPacks(): boolean {
    const folder = join(this.folder, 'objects/pack');
    const names = new Set(existsSync(folder) ? readdirSync(folder) : []);
    const known = new Map(this.#packs?.map((pack) => [pack.path, pack]));
    const paths = [...names]
      .filter((name) => name.endsWith('.pack') && names.has(indexPath(name)))
      .map((name) => join(folder, name));
    try {
      this.#packs = paths.map((path) => known.get(path) ?? { path, index: readFileSync(indexPath(path)) });
    } catch (error) {
      const wasReplaced = errorCode(error) === 'ENOENT' && readdirSync(folder).join() !== [...names].join();
      if (wasReplaced) return this.loadPacks();
      throw error;
    }
    return paths.length !== known.size || paths.some((path) => !known.has(path));
  }

  findPacked(id: string): { pack: Pack; offset: number } | undefined {
    const bytes = Buffer.from(id, 'hex');
    if (!this.#packs) this.loadPacks();
    for (const pack of this.#packs ?? []) {
      const offset = findOffset(pack.index, bytes);
      if (offset !== undefined) return { pack, offset };
    }
    return undefined;
  }

  #readStored(id: string, maxBytes: number): Buffer | undefined {
    const packed = this.findPacked(id);
    if (packed) return readPacked(packed.pack, packed.offset, maxBytes);
    const deflated = readFileSync(join(this.folder, looseName(id)));
    return looseContent(inflateSync(deflated, { maxOutputLength: maxBytes + MAX_HEADER_BYTES }));
  }
}

export function looseName(id: string): string {
  return `objects/${id.slice(0, 2)}/${id.slice(2)}`;
}

export function looseContent(inflated: Buffer): Buffer {
  return inflated.subarray(inflated.indexOf(0) + 1);
}

export function indexPath(packPath: string): string {
  return packPath.replace(/pack$/, 'idx');
}
