import { createHash, hash } from 'node:crypto';
import { closeSync, readSync, type Stats } from 'node:fs';
import { findRoot, namesIn, openPlain, readLink, realPath, statOf } from '../../checkpoint/disk.js';
import { Pace } from '../../checkpoint/pace.js';
import { below, type RawPath, toRaw, toText } from '../../checkpoint/raw-paths.js';
import { generatedRules, ignores, type Rules } from '../../checkpoint/scan/ignore-rules.js';
import { isWithin } from '../../util/files.js';
import { type Glob, parseGlob } from './globs.js';

export interface ProtectedChange {
  path: string;
  kind: 'added' | 'modified' | 'deleted';
}

interface Walk {
  root: RawPath;
  pace: Pace;
  generated: Rules;
  digests: Map<string, string>;
}

interface Visit {
  /** The path that is matched against the globs. */
  path: RawPath;
  /** The path on disk. It differs from `path` below a symlink. */
  real: RawPath;
  /** The globs that name it or a folder above it. */
  naming: Glob[];
  /** The globs that could still match something inside it. */
  open: Glob[];
}

/** Larger files are known by their size and change time. */
const MAX_HASHED_BYTES = 2 ** 30;

/**
 * A digest of each file that the globs name, whatever the ignore rules say. Running honest tests rewrites `__pycache__`
 * and its like, so those count only where a glob mentions them.
 */
export async function snapshotProtected(workspace: string, globs: readonly string[]): Promise<Record<string, string>> {
  if (globs.length === 0) return {};
  const root = findRoot(workspace);
  const walk: Walk = { root, pace: new Pace(), generated: generatedRules(), digests: new Map() };
  const open = globs.map((glob) => parseGlob(glob, [workspace, toText(root)]));
  await visitFolder(walk, { path: '', real: root, naming: [], open });
  return Object.fromEntries(walk.digests);
}

export async function changedProtected(
  workspace: string,
  globs: readonly string[],
  snapshot: Readonly<Record<string, string>>,
): Promise<ProtectedChange[]> {
  const before = new Map(Object.entries(snapshot));
  const after = new Map(Object.entries(await snapshotProtected(workspace, globs)));
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .sort()
    .map((path) => ({ path, kind: !before.has(path) ? 'added' : after.has(path) ? 'modified' : 'deleted' }));
}

async function visitFolder(walk: Walk, folder: Visit): Promise<void> {
  const open = folder.open.filter((glob) => !folder.path || glob.mayMatchIn(toText(folder.path)));
  if (folder.naming.length + open.length === 0) return;
  for (const name of namesIn(folder.real) ?? []) {
    if (walk.pace.due) await walk.pace.rest();
    const [path, real] = [below(folder.path, name), `${folder.real}/${name}`];
    const stats = statOf(real);
    if (!stats) continue;
    const isGenerated = name === '.git' || ignores(walk.generated, name, !stats.isFile());
    const applies = (glob: Glob): boolean => !isGenerated || glob.mentions(toText(name));
    const naming = [...folder.naming, ...open.filter((glob) => glob.matches(toText(path)))].filter(applies);
    const place = { path, real, naming, open: open.filter((glob) => applies(glob) && !naming.includes(glob)) };
    if (stats.isDirectory()) await visitFolder(walk, place);
    else if (stats.isSymbolicLink()) await visitLink(walk, place);
    else if (naming.length > 0) walk.digests.set(keyOf(path), await digest(real, stats, walk.pace));
  }
}

/** A symlink's target in the workspace is protected too, since it could be changed under its own name. */
async function visitLink(walk: Walk, link: Visit): Promise<void> {
  if (link.naming.length === 0 && !link.open.some((glob) => glob.spells(toText(link.path)))) return;
  const target = realPath(link.real);
  const stats = target && isWithin(walk.root, target) ? statOf(target) : undefined;
  const content = target && stats?.isFile() ? await digest(target, stats, walk.pace) : '';
  walk.digests.set(keyOf(link.path), `link ${hash('sha256', readLink(link.real) ?? '')} ${content}`);
  // Only one symlink to a folder is followed on any path, since links may form a cycle.
  const isFirst = link.real === below(walk.root, link.path);
  if (target && stats?.isDirectory() && isFirst) await visitFolder(walk, { ...link, real: target });
}

/** Names that are not UTF-8 are escaped, so that two of them never share a key. */
function keyOf(path: RawPath): string {
  const text = toText(path);
  return toRaw(text) === path ? text : path.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
}

async function digest(path: RawPath, stats: Stats, pace: Pace): Promise<string> {
  if (!stats.isFile()) return 'special';
  const file = stats.size <= MAX_HASHED_BYTES && openPlain(path);
  if (!file) return `unread ${stats.size} ${stats.ctimeMs}`;
  const content = createHash('sha256');
  try {
    const chunk = Buffer.allocUnsafe(Math.min(file.size, 2 ** 20));
    for (let at = 0; at < file.size; at += chunk.length) {
      content.update(chunk.subarray(0, readSync(file.fd, chunk)));
      if (pace.due) await pace.rest();
    }
  } finally {
    closeSync(file.fd);
  }
  return `${stats.mode & 0o100 ? 'program' : 'file'} ${content.digest('hex')}`;
}
