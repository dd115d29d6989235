import { createHash } from 'node:crypto';
import { closeSync, readSync, type Stats } from 'node:fs';
import { findRoot, namesIn, openPlain, readLink, statOf } from '../checkpoint/disk.js';
import { Pace } from '../checkpoint/pace.js';
import { below, type RawPath, toRaw, toText } from '../checkpoint/raw-paths.js';
import { generatedRules, ignores } from '../checkpoint/scan/ignore-rules.js';
import { type Glob, parseGlob } from './globs.js';

export interface ProtectedChange {
  path: string;
  kind: 'added' | 'modified' | 'deleted';
}

/**
 * A digest of each file that the globs name, whatever the ignore rules say. Running honest tests rewrites `__pycache__`
 * and its like, so those count only where a glob mentions them.
 */
export async function snapshotProtected(workspace: string, globs: readonly string[]): Promise<Record<string, string>> {
  if (globs.length === 0) return {};
  const root = findRoot(workspace);
  const parsed = globs.map((glob) => parseGlob(glob, [workspace, toText(root)]));
  const pace = new Pace();
  const digests = new Map<string, string>();

  const walk = async (folder: RawPath, open: Glob[], covering: Glob[]): Promise<void> => {
    for (const name of namesIn(below(root, folder)) ?? []) {
      if (pace.due) await pace.rest();
      const path = below(folder, name);
      const stats = statOf(`${root}/${path}`);
      if (!stats) continue;
      const text = toText(path);
      const isGenerated = name === '.git' || ignores(generatedRules, name, stats.isDirectory());
      const applies = (glob: Glob): boolean => !isGenerated || glob.mentions(toText(name));
      const naming = [...covering, ...open.filter((glob) => glob.matches(text))].filter(applies);
      if (stats.isDirectory()) {
        const deeper = open.filter((glob) => applies(glob) && !naming.includes(glob) && glob.mayMatchIn(text));
        if (naming.length + deeper.length > 0) await walk(path, deeper, naming);
      } else if (naming.length > 0 || (stats.isSymbolicLink() && open.some((glob) => glob.spells(text)))) {
        digests.set(keyOf(path), await digest(`${root}/${path}`, stats, pace));
      }
    }
  };
  await walk('', parsed, []);
  return Object.fromEntries(digests);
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

/** Names that are not UTF-8 are escaped, so that two of them never share a key. */
function keyOf(path: RawPath): string {
  const text = toText(path);
  return toRaw(text) === path ? text : path.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
}

async function digest(path: RawPath, stats: Stats, pace: Pace): Promise<string> {
  const hash = createHash('sha256');
  if (stats.isSymbolicLink()) return `link ${hash.update(readLink(path) ?? '').digest('hex')}`;
  if (!stats.isFile()) return 'special';
  const file = openPlain(path);
  if (!file) return `unreadable ${stats.size} ${stats.ctimeMs}`;
  try {
    const chunk = Buffer.allocUnsafe(Math.min(file.size, 2 ** 20));
    for (let at = 0; at < file.size; at += chunk.length) {
      hash.update(chunk.subarray(0, readSync(file.fd, chunk)));
      if (pace.due) await pace.rest();
    }
  } finally {
    closeSync(file.fd);
  }
  return `${stats.mode & 0o100 ? 'program' : 'file'} ${hash.digest('hex')}`;
}
