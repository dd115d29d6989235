import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isBinary } from '../../util/files.js';
import { open, using } from './open.js';
import type { FileAccess } from './access.js';

export type Visit = { path: string } & ({ kind: 'text'; text: string } | { kind: 'skipped' } | { kind: 'other' });

const NOT_SOURCE = new Set(['node_modules', '.venv', 'venv', '__pycache__', '.tox', '.mypy_cache', '.next']);
const LARGEST_SEARCHED = 8 << 20;

/** Visits all at or below a real path, in order of name. It follows no symlink, and names what it leaves out. */
export function* walk(root: string, access: FileAccess): Generator<Visit> {
  const ahead = [root];
  for (let path = ahead.pop(); path !== undefined; path = ahead.pop()) {
    try {
      yield visit(path, ahead, path === root, access);
    } catch (error) {
      if (path === root) throw error;
      yield { kind: 'skipped', path };
    }
  }
}

function visit(path: string, ahead: string[], isRoot: boolean, access: FileAccess): Visit {
  if (!isRoot && NOT_SOURCE.has(path.slice(path.lastIndexOf('/') + 1))) return { kind: 'skipped', path };
  return using(open(access.place(path, 'read')), ({ fd, stats, handle }): Visit => {
    if (stats.isFile()) {
      if (stats.size > LARGEST_SEARCHED) return { kind: 'skipped', path };
      const bytes = readFileSync(fd);
      return isBinary(bytes) ? { kind: 'other', path } : { kind: 'text', path, text: bytes.toString() };
    }
    const entries = readdirSync(handle, { withFileTypes: true });
    // Cargo and others mark their build folders so.
    if (!isRoot && entries.some(({ name }) => name === 'CACHEDIR.TAG')) return { kind: 'skipped', path };
    const names = entries.filter((entry) => entry.isFile() || entry.isDirectory()).map(({ name }) => name);
    for (const name of names.sort().reverse()) if (name !== '.git') ahead.push(join(path, name));
    return { kind: 'other', path };
  });
}
