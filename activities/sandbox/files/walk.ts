import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import ignore from 'ignore';
import { isWithin } from '../../util/files.js';
import { isGeneratedName } from '../../util/generated.js';
import { decode } from './encoding.js';
import { open, using } from './open.js';
import type { FileAccess } from './access.js';

type Visit = { path: string } & (
  | { kind: 'text'; text: string; isAssumed: boolean }
  | { kind: 'skipped' | 'generated' | 'other' }
);

const NOT_SOURCE = new Set(['node_modules', '.venv', 'venv', '__pycache__', '.tox', '.mypy_cache', '.next']);
const LARGEST_SEARCHED = 8 << 20;
/** Some projects keep sources under these names, so such a folder counts as output only if git is told to ignore it. */
const OUTPUT_IF_IGNORED = new Set(['build', 'out', 'target', 'coverage', 'obj']);
/** Code whose lines are this long on average is minified, whatever its name. */
const MINIFIED_LINE_CHARS = 1000;

/**
 * Visits all at or below a real path, in order of name. It follows no symlink, and names what it leaves out. Generated
 * files are left out unless the path is one, or is in a folder of them.
 */
export function* walk(root: string, access: FileAccess): Generator<Visit> {
  const ahead = [root];
  const steps = relative(access.workspace, root).split('/');
  const wantsGenerated = steps.some(
    (name) => isGeneratedName(name) || OUTPUT_IF_IGNORED.has(name) || NOT_SOURCE.has(name),
  );
  for (let path = ahead.pop(); path !== undefined; path = ahead.pop()) {
    try {
      const skipsGenerated = path !== root && !wantsGenerated;
      const isOutput = skipsGenerated && (isGeneratedName(basename(path)) || isIgnoredOutput(path, access));
      const found: Visit = isOutput ? { kind: 'generated', path } : visit(path, ahead, path === root, access);
      yield skipsGenerated && isMinified(found) ? { kind: 'generated', path } : found;
    } catch (error) {
      if (path === root) throw error;
      yield { kind: 'skipped', path };
    }
  }
}

function isMinified(found: Visit): boolean {
  if (found.kind !== 'text' || !/\.([cm]?js|css)$/.test(found.path)) return false;
  const fewLines = Math.floor(found.text.length / MINIFIED_LINE_CHARS);
  return found.text.split('\n', fewLines + 1).length <= fewLines;
}

/** Asks the `.gitignore` beside the folder and the workspace's own. */
function isIgnoredOutput(path: string, access: FileAccess): boolean {
  if (!OUTPUT_IF_IGNORED.has(basename(path)) || !isWithin(access.workspace, path)) return false;
  return [dirname(path), access.workspace].some((folder) => {
    try {
      const rules = visit(join(folder, '.gitignore'), [], true, access);
      return (
        rules.kind === 'text' &&
        ignore()
          .add(rules.text)
          .ignores(`${relative(folder, path)}/`)
      );
    } catch {
      // With no rules to read, the folder is searched.
      return false;
    }
  });
}

function visit(path: string, ahead: string[], isRoot: boolean, access: FileAccess): Visit {
  if (!isRoot && NOT_SOURCE.has(basename(path))) return { kind: 'skipped', path };
  const place = access.place(path, 'read');
  return using(open(place), ({ fd, stats, handle }): Visit => {
    if (stats.isFile()) {
      if (stats.size > LARGEST_SEARCHED) return { kind: 'skipped', path };
      const bytes = readFileSync(fd);
      const encoding = access.encodingAt(place, bytes);
      if (!encoding) return { kind: 'other', path };
      return { kind: 'text', path, text: decode(bytes, encoding), isAssumed: encoding.isAssumed };
    }
    const entries = readdirSync(handle, { withFileTypes: true });
    // Cargo and others mark their build folders so.
    if (!isRoot && entries.some(({ name }) => name === 'CACHEDIR.TAG')) return { kind: 'skipped', path };
    const names = entries.filter((entry) => entry.isFile() || entry.isDirectory()).map(({ name }) => name);
    for (const name of names.sort().reverse()) if (name !== '.git') ahead.push(join(path, name));
    return { kind: 'other', path };
  });
}
