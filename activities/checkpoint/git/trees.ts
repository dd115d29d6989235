import type { Pace } from '../pace.js';
import { below, type RawPath, toRaw, toText } from '../raw-paths.js';
import type { Batch } from './batch.js';
import type { Objects } from './objects.js';
import { editTree, EMPTY_TREE, type Entry, MODE, readTree, type Tree } from './tree.js';

export { EMPTY_TREE, type Entry, MODE };

const AFTER_ALL_KEYS = '\uffff';

/** Neither side is a folder, and at most one is absent. */
export interface Difference {
  path: RawPath;
  before?: Entry | undefined;
  after?: Entry | undefined;
}

/** A tree with some files set or, where there is no entry, removed. */
export async function updateTree(
  batch: Batch,
  id: string | undefined,
  files: Iterable<readonly [RawPath, Entry | undefined]>,
): Promise<string> {
  const { objects, pace } = batch;
  const tree = readTree(objects, id);
  const folders = new Map<RawPath, [RawPath, Entry | undefined][]>();
  const here = new Map<RawPath, Entry | undefined>();
  for (const [path, entry] of files) {
    if (pace.due) await pace.rest();
    const slash = path.indexOf('/');
    const name = path.slice(0, slash);
    if (slash < 0) {
      if (entry || !folderId(tree.get(path))) here.set(path, entry);
    } else if (folders.has(name)) folders.get(name)?.push([path.slice(slash + 1), entry]);
    else folders.set(name, [[path.slice(slash + 1), entry]]);
  }
  for (const [name, inside] of folders) {
    const folder = folderId(here.has(name) ? here.get(name) : tree.get(name));
    const updated = await updateTree(batch, folder, inside);
    if (updated !== EMPTY_TREE) here.set(name, { mode: MODE.folder, id: updated });
    else if (folder) here.set(name, undefined);
  }
  return editTree(batch, id, here);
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
    const older = readTree(objects, oldId);
    if (pace.due) await pace.rest();
    const newer = readTree(objects, newId);
    for (const name of await differingNames(older, newer, pace)) {
      if (pace.due) await pace.rest();
      const [was, is] = [older.get(name), newer.get(name)];
      const path = below(folder, name);
      const [before, after] = [was, is].map((entry) => (folderId(entry) ? undefined : entry));
      if (before || after) differences.push({ path, before, after });
      if (folderId(was) || folderId(is)) await compare(path, folderId(was), folderId(is));
    }
  };
  if (from !== to) await compare('', from, to);
  return differences;
}

/** Walks down both trees at once, as their rows are in the same order. */
async function differingNames(older: Tree, newer: Tree, pace: Pace): Promise<RawPath[]> {
  const names = new Set<RawPath>();
  for (let oldRow = 0, newRow = 0; oldRow < older.size || newRow < newer.size; ) {
    if (pace.due) await pace.rest();
    if (older.isSameRow(oldRow, newer, newRow)) {
      oldRow++;
      newRow++;
      continue;
    }
    const [oldKey, newKey] = [older.keyAt(oldRow) ?? AFTER_ALL_KEYS, newer.keyAt(newRow) ?? AFTER_ALL_KEYS];
    if (oldKey <= newKey) names.add(older.nameAt(oldRow++));
    if (newKey <= oldKey) names.add(newer.nameAt(newRow++));
  }
  return [...names].sort();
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
  for (let row = 0; row < tree.size; row++)
    if (toText(tree.nameAt(row)) === toText(name)) return tree.get(tree.nameAt(row));
  return undefined;
}
