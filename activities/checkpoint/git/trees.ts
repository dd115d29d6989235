import type { Pace } from '../pace.js';
import { below, type RawPath, toRaw, toText } from '../raw-paths.js';
import type { Batch } from './batch.js';
import type { Objects } from './objects.js';

export const MODE = {
  file: '100644',
  program: '100755',
  link: '120000',
  folder: '40000',
  /** Too large or unreadable: its id tells a change but names no object, which git allows in this mode alone. */
  unkept: '160000',
} as const;

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

export interface Entry {
  mode: (typeof MODE)[keyof typeof MODE];
  id: string;
}

export type Tree = ReadonlyMap<RawPath, Entry>;

/** Neither side is a folder, and at most one is absent. */
export interface Difference {
  path: RawPath;
  before?: Entry | undefined;
  after?: Entry | undefined;
}

function readTree(objects: Objects, id: string | undefined): Tree {
  const tree = new Map<RawPath, Entry>();
  const bytes = id ? objects.read(id) : Buffer.alloc(0);
  for (let at = 0; at < bytes.length; ) {
    const space = bytes.indexOf(0x20, at);
    const end = bytes.indexOf(0, space);
    const mode = bytes.toString('latin1', at, space) as Entry['mode'];
    at = end + 21;
    tree.set(bytes.toString('latin1', space + 1, end), { mode, id: bytes.toString('hex', end + 1, at) });
  }
  return tree;
}

export function writeTree(batch: Batch, tree: Tree): string {
  const rows = Array.from(tree, ([name, { mode, id }]) => ({
    key: mode === MODE.folder ? `${name}/` : name,
    name,
    mode,
    id,
  }));
  const bytes = Buffer.allocUnsafe(rows.reduce((sum, { mode, name }) => sum + mode.length + name.length + 22, 0));
  let at = 0;
  for (const { mode, name, id } of rows.sort((a, b) => (a.key < b.key ? -1 : 1))) {
    at += bytes.write(`${mode} ${name}\0`, at, 'latin1');
    at += bytes.write(id, at, 'hex');
  }
  return batch.add('tree', bytes);
}

/** A tree with some files set or, where there is no entry, removed. */
export function updateTree(
  batch: Batch,
  id: string | undefined,
  files: Iterable<readonly [RawPath, Entry | undefined]>,
): string {
  const tree = new Map(readTree(batch.objects, id));
  const folders = new Map<RawPath, [RawPath, Entry | undefined][]>();
  const here = new Map<RawPath, Entry | undefined>();
  for (const [path, entry] of files) {
    const slash = path.indexOf('/');
    const name = path.slice(0, slash);
    if (slash < 0) here.set(path, entry);
    else if (folders.has(name)) folders.get(name)?.push([path.slice(slash + 1), entry]);
    else folders.set(name, [[path.slice(slash + 1), entry]]);
  }
  for (const [name, entry] of here) {
    if (entry) tree.set(name, entry);
    else if (!folderId(tree.get(name))) tree.delete(name);
  }
  for (const [name, inside] of folders) {
    const updated = updateTree(batch, folderId(tree.get(name)), inside);
    if (updated !== EMPTY_TREE) tree.set(name, { mode: MODE.folder, id: updated });
    else if (folderId(tree.get(name))) tree.delete(name);
  }
  return writeTree(batch, tree);
}

/** Finds files by path, and reads no tree twice. */
export function fileFinder(objects: Objects, root: string | undefined): (path: RawPath) => Entry | undefined {
  const find = entryFinder(objects, root);
  return (path) => {
    const entry = find(path);
    return folderId(entry) ? undefined : entry;
  };
}

/** Finds entries by path, and reads no tree twice. */
export function entryFinder(objects: Objects, root: string | undefined): (path: RawPath) => Entry | undefined {
  const trees = new Map<string | undefined, Tree>();
  const step = (folder: Entry | undefined, name: RawPath): Entry | undefined => {
    const id = folderId(folder);
    const tree = trees.get(id) ?? readTree(objects, id);
    trees.set(id, tree);
    return tree.get(name) ?? findMangled(tree, name);
  };
  return (path) => path.split('/').reduce(step, root ? { mode: MODE.folder, id: root } : undefined);
}

/** The files that differ, by path. Folders that are alike are not opened. */
export async function compareTrees(
  objects: Objects,
  from: string | undefined,
  to: string | undefined,
  pace: Pace,
): Promise<Difference[]> {
  const differences: Difference[] = [];
  const compare = async (folder: RawPath, oldId: string | undefined, newId: string | undefined): Promise<void> => {
    if (pace.due) await pace.rest();
    const [older, newer] = [readTree(objects, oldId), readTree(objects, newId)];
    for (const name of [...new Set([...older.keys(), ...newer.keys()])].sort()) {
      const [was, is] = [older.get(name), newer.get(name)];
      if (isSame(was, is)) continue;
      const path = below(folder, name);
      const [before, after] = [was, is].map((entry) => (folderId(entry) ? undefined : entry));
      if (before || after) differences.push({ path, before, after });
      if (folderId(was) || folderId(is)) await compare(path, folderId(was), folderId(is));
    }
  };
  if (from !== to) await compare('', from, to);
  return differences;
}

export function isSame(a: Entry | undefined, b: Entry | undefined): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}

function folderId(entry: Entry | undefined): string | undefined {
  return entry?.mode === MODE.folder ? entry.id : undefined;
}

/** A name that is not UTF-8 comes back from our callers with replacement characters in it. */
function findMangled(tree: Tree, name: RawPath): Entry | undefined {
  if (!name.includes(toRaw('\ufffd'))) return undefined;
  return [...tree].find(([candidate]) => toText(candidate) === toText(name))?.[1];
}
