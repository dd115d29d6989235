import type { Stats } from 'node:fs';
import { listFolder, statOf } from '../disk.js';
import { below, covers, type RawPath } from '../raw-paths.js';
import type { Batch } from '../git/batch.js';
import type { Notes } from '../git/history.js';
import { editTree, readTree } from '../git/tree.js';
import { EMPTY_TREE, type Entry, isSame, MODE } from '../git/trees.js';
import { generatedRules, ignores, RULE_FILES, type Rules, rulesIn } from './ignore-rules.js';
import { isUnchanged, type Seen, type SeenFolder, see } from './seen.js';
import type { Tracked } from './tracked.js';

interface ScanSetup {
  root: RawPath;
  batch: Batch;
  tracked: Tracked;
  /** Absolute paths of our own state, should it lie in the workspace. */
  ours: readonly RawPath[];
  excludes: string;
  /** These stay out when their rule is removed, so that a user's `.env` never turns up in a diff. */
  ignoredAtStart: ReadonlySet<RawPath>;
  /** Whether an earlier checkpoint holds this path. If so, no rule can hide it. */
  isFollowed(path: RawPath): boolean;
  /** The id of a file in the latest checkpoint. */
  latestId(path: RawPath): string | undefined;
  /** If given, only these files and folders are scanned. The rest is assumed to be unchanged. */
  only?: readonly RawPath[] | undefined;
}

export interface Scanned {
  top: SeenFolder;
  notes: Notes;
  filesRead: number;
  bytesRead: number;
  inodes: number[];
}

interface Scan extends ScanSetup, Omit<Scanned, 'top'> {
  /** For each folder that is scanned in part, the names in it to look at. */
  partial: Map<RawPath, Set<RawPath>>;
}

/** The ignore rules and tracked files that apply in a folder. */
interface Scope {
  rules: Rules;
  tracks?: Tracks | undefined;
}

type Tracks = (path: RawPath) => Promise<boolean>;

/**
 * Stores the workspace's files, those of nested repositories too. It reads only what differs from `earlier`. For a scan
 * of some paths that can be the id of a tree, and then the result lists only the folders and files on the way.
 */
export async function scanWorkspace(
  setup: ScanSetup,
  earlier: SeenFolder | string | undefined,
): Promise<Scanned | undefined> {
  const notes = { ignored: [], empty: [], private: [], excludes: setup.excludes };
  const scan: Scan = {
    ...setup,
    notes,
    filesRead: 0,
    bytesRead: 0,
    inodes: [],
    partial: partialFolders(setup.only),
  };
  const before = typeof earlier === 'string' ? outline(scan, '', earlier) : earlier;
  const top = await scanFolder(scan, '', before, { rules: generatedRules(setup.excludes) });
  return top && { top, notes, filesRead: scan.filesRead, bytesRead: scan.bytesRead, inodes: scan.inodes };
}

function partialFolders(only: readonly RawPath[] | undefined): Scan['partial'] {
  const whole = new Set(only);
  const partial: Scan['partial'] = new Map(only && !whole.has('') ? [['', new Set()]] : []);
  for (const path of whole) {
    let folder = '';
    for (const name of path.split('/')) {
      if (whole.has(folder)) break;
      partial.set(folder, (partial.get(folder) ?? new Set<RawPath>()).add(name));
      folder = below(folder, name);
    }
  }
  return partial;
}

/** The part of a tree that a partial scan looks at, with no statuses. */
function outline(scan: Scan, folder: RawPath, id: string): SeenFolder {
  const tree = readTree(scan.batch.objects, id);
  const inside = new Map<RawPath, Seen>();
  for (const name of scan.partial.get(folder) ?? []) {
    const [path, entry] = [below(folder, name), tree.get(name)];
    if (entry?.mode === MODE.folder && scan.partial.has(path)) inside.set(name, outline(scan, path, entry.id));
    else if (entry) inside.set(name, { ...entry, stamp: null });
  }
  return { mode: MODE.folder, id, inside };
}

/** Undefined when the folder cannot be listed. */
async function scanFolder(
  scan: Scan,
  folder: RawPath,
  earlier: SeenFolder | undefined,
  outer: Scope,
): Promise<SeenFolder | undefined> {
  const { root, batch, notes } = scan;
  const names = await listFolder(below(root, folder));
  if (!names) return undefined;
  const scope = {
    rules: rulesIn(root, folder, names, outer.rules),
    tracks: names.includes('.git') ? trackedAt(scan, folder) : outer.tracks,
  };
  const wanted = scan.partial.get(folder);
  const inside = new Map<RawPath, Seen>();
  const changes = new Map<RawPath, Entry | undefined>();
  // Only listed names are looked at: a disk that ignores case would also find a file under its other spellings.
  for (const name of wanted ? names.filter((each) => wanted.has(each)) : names) {
    if (batch.pace.due) await batch.pace.rest();
    if (batch.full) await batch.flush();
    const path = below(folder, name);
    const absolute = `${root}/${path}`;
    const stats = statOf(absolute);
    if (!stats || !(stats.isFile() || stats.isDirectory() || stats.isSymbolicLink())) continue;
    if ((stats.mode & 0o044) === 0) notes.private.push(path);
    const known = earlier?.inside.get(name);
    const isForeign = name === '.git' || (stats.isDirectory() && scan.ours.includes(absolute));
    if (isForeign || (!known && isIgnored(scan, scope, path, name, stats) && !(await scope.tracks?.(path)))) {
      notes.ignored.push(path);
      continue;
    }
    if (stats.isFile()) scan.inodes.push(stats.ino);

    let seen: Seen | undefined;
    if (stats.isDirectory()) seen = await scanFolder(scan, path, known && 'inside' in known ? known : undefined, scope);
    else if (known && 'stamp' in known && isUnchanged(known, stats)) seen = known;
    if (!seen) {
      seen = await see(batch, absolute, stats, { earlier: () => scan.latestId(path) });
      scan.filesRead++;
      if (seen.mode !== MODE.unkept && !isSame(known, seen)) scan.bytesRead += stats.size;
    }
    // It was deleted while we looked.
    if (seen.mode === MODE.unkept && !statOf(absolute)) continue;

    if ('inside' in seen && seen.id === EMPTY_TREE) notes.empty.push(path);
    else {
      inside.set(name, seen);
      if (!isSame(known, seen)) changes.set(name, seen);
    }
  }
  // The folder holds nothing but what was looked at, so whatever else it had is gone.
  if (wanted && names.every((name) => wanted.has(name)))
    return { mode: MODE.folder, id: await editTree(batch, undefined, inside), inside };
  for (const [name, known] of earlier?.inside ?? []) {
    if (batch.pace.due) await batch.pace.rest();
    if (wanted && !wanted.has(name)) inside.set(name, known);
    else if (!inside.has(name)) changes.set(name, undefined);
  }
  return { mode: MODE.folder, id: await editTree(batch, earlier?.id, changes), inside };
}

function isIgnored(scan: Scan, { rules }: Scope, path: RawPath, name: RawPath, stats: Stats): boolean {
  if (covers(scan.ignoredAtStart, path)) return !scan.isFollowed(path);
  if (RULE_FILES.has(name) && stats.isFile()) return false;
  return ignores(rules, path, stats.isDirectory()) && !scan.isFollowed(path);
}

/** Tells whether the repository tracks a path. Git is started only if something in it is ignored. */
function trackedAt({ root, tracked, batch }: Scan, folder: RawPath): Tracks {
  let paths: ReadonlySet<RawPath> | undefined;
  return async (path) =>
    (paths ??= await tracked.in(root, folder, batch.pace)).has(folder ? path.slice(folder.length + 1) : path);
}
