import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { findOffset, type GitObject, readPacked } from './pack.js';

/** Reads the objects of our git directory, without the cost of starting git. They never change once written. */
export class Objects {
  /** Each pack's index, by the pack's path. */
  readonly #indexes = new Map<string, Buffer>();

  /** Objects that are not on disk yet. Only this process can read them. */
  readonly pending = new Map<string, GitObject>();

  pendingBytes = 0;

  constructor(readonly folder: string) {}

  /** May miss what another process has just packed; writing that again does no harm. */
  has(id: string): boolean {
    return this.pending.has(id) || this.#findPacked(id) !== undefined || existsSync(join(this.folder, looseName(id)));
  }

  read(id: string): Buffer {
    const pending = this.pending.get(id);
    if (pending) return pending.content;
    const packed = this.#findPacked(id);
    if (packed) return readPacked(packed.path, packed.offset);
    const path = join(this.folder, looseName(id));
    if (existsSync(path)) {
      const whole = inflateSync(readFileSync(path));
      return whole.subarray(whole.indexOf(0) + 1);
    }
    if (this.loadNewPacks()) return this.read(id);
    throw new Error(`The checkpoints in ${this.folder} are damaged: object ${id} is missing.`);
  }

  /** Whether there were any. */
  loadNewPacks(): boolean {
    const folder = join(this.folder, 'objects/pack');
    const before = this.#indexes.size;
    for (const name of existsSync(folder) ? readdirSync(folder) : []) {
      const path = join(folder, name.replace(/idx$/, 'pack'));
      if (name.endsWith('.idx') && !this.#indexes.has(path)) this.#indexes.set(path, readFileSync(join(folder, name)));
    }
    return this.#indexes.size > before;
  }

  #findPacked(id: string): { path: string; offset: number } | undefined {
    const bytes = Buffer.from(id, 'hex');
    for (const [path, index] of this.#indexes) {
      const offset = findOffset(index, bytes);
      if (offset !== undefined) return { path, offset };
    }
    return undefined;
  }
}

export function looseName(id: string): string {
  return `objects/${id.slice(0, 2)}/${id.slice(2)}`;
}
