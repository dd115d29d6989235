import type { RawPath } from '../raw-paths.js';
import type { Batch } from './batch.js';
import { LARGE_BYTES, type Objects } from './objects.js';

export const MODE = {
  file: '100644',
  program: '100755',
  link: '120000',
  folder: '40000',
  /** Too large or unreadable: its id changes with the file but names no object, which git allows only in this mode. */
  unkept: '160000',
} as const;

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

export interface Entry {
  mode: (typeof MODE)[keyof typeof MODE];
  id: string;
}

const ID_BYTES = 20;
/** A row is the mode, a space, the name, a zero and the id. */
const MAX_BYTES_BESIDE_NAME = 8 + ID_BYTES;

/** One folder's rows, in git's bytes and order. Only the rows that are asked for are decoded, as there may be very many. */
export class Tree {
  /** Where each row begins, and then where the last one ends. */
  readonly #starts = [0];

  constructor(readonly bytes: Buffer) {
    for (let at = 0; at < bytes.length; at++) if (bytes[at] === 0) this.#starts.push((at += ID_BYTES) + 1);
  }

  get size(): number {
    return this.#starts.length - 1;
  }

  get(name: RawPath): Entry | undefined {
    for (const key of [name, `${name}/`]) {
      const row = this.rowFor(key);
      if (this.keyAt(row) !== key) continue;
      const end = this.startOf(row + 1);
      return { mode: this.#modeAt(row), id: this.bytes.toString('hex', end - ID_BYTES, end) };
    }
    return undefined;
  }

  /** The first row that does not sort before this key. */
  rowFor(key: string): number {
    let [low, high] = [0, this.size];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.keyAt(middle) ?? '') < key) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  keyAt(row: number): string | undefined {
    return row < this.size ? sortKey(this.nameAt(row), this.#modeAt(row)) : undefined;
  }

  nameAt(row: number): RawPath {
    const start = this.startOf(row) + this.#modeAt(row).length + 1;
    return this.bytes.toString('latin1', start, this.startOf(row + 1) - ID_BYTES - 1);
  }

  startOf(row: number): number {
    return this.#starts[row] ?? this.bytes.length;
  }

  isSameRow(row: number, other: Tree, otherRow: number): boolean {
    const [start, end] = [other.startOf(otherRow), other.startOf(otherRow + 1)];
    return this.bytes.compare(other.bytes, start, end, this.startOf(row), this.startOf(row + 1)) === 0;
  }

  #modeAt(row: number): Entry['mode'] {
    const start = this.startOf(row);
    return this.bytes.toString('latin1', start, this.bytes.indexOf(0x20, start)) as Entry['mode'];
  }
}

/** Every step reads the same few trees again, which is slow only for large ones. */
const recent = new WeakMap<Objects, Map<string, Tree>>();
const MAX_RECENT = 4;

export function readTree(objects: Objects, id: string | undefined): Tree {
  if (!id) return new Tree(Buffer.alloc(0));
  const known = recent.get(objects) ?? new Map<string, Tree>();
  const tree = known.get(id) ?? new Tree(objects.read(id));
  if (tree.bytes.length < LARGE_BYTES) return tree;
  known.delete(id);
  recent.set(objects, new Map([...known.set(id, tree)].slice(-MAX_RECENT)));
  return tree;
}

/** Stores a tree like the one with this id, with some names set or, where there is no entry, removed. */
export async function editTree(
  batch: Batch,
  id: string | undefined,
  changes: ReadonlyMap<RawPath, Entry | undefined>,
): Promise<string> {
  if (id && changes.size === 0) return id;
  const { pace } = batch;
  const tree = readTree(batch.objects, id);
  const edits: { key: string; name: RawPath; entry?: Entry }[] = [];
  let maxBytes = tree.bytes.length;
  for (const [name, entry] of changes) {
    if (pace.due) await pace.rest();
    const old = tree.get(name);
    if (old) edits.push({ key: sortKey(name, old.mode), name });
    if (entry) edits.push({ key: sortKey(name, entry.mode), name, entry });
    maxBytes += name.length + MAX_BYTES_BESIDE_NAME;
  }
  edits.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));

  const bytes = Buffer.allocUnsafe(maxBytes);
  let [length, nextRow] = [0, 0];
  for (const { key, name, entry } of edits) {
    if (pace.due) await pace.rest();
    const row = Math.max(nextRow, tree.rowFor(key));
    length += tree.bytes.copy(bytes, length, tree.startOf(nextRow), tree.startOf(row));
    nextRow = entry ? row : row + 1;
    if (!entry) continue;
    length += bytes.write(`${entry.mode} ${name}\0`, length, 'latin1');
    length += bytes.write(entry.id, length, 'hex');
  }
  length += tree.bytes.copy(bytes, length, tree.startOf(nextRow));
  return batch.addVersion('tree', bytes.subarray(0, length), () => id);
}

/** Git sorts a folder as if its name ended in a slash. */
function sortKey(name: RawPath, mode: Entry['mode']): string {
  return mode === MODE.folder ? `${name}/` : name;
}
