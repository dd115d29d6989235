import { type Dirent, existsSync, lstatSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** File times come from a coarser clock than `Date.now()`, and may trail it by this much. */
export const CLOCK_LAG_MS = 20;

/** Undefined if it throws. For file system calls, where a missing or forbidden path is an ordinary answer. */
export function attempt<T>(ask: () => T): T | undefined {
  try {
    return ask();
  } catch {
    return undefined;
  }
}

/** What is at a path, without following a last symlink. */
export function inspect(path: string): Stats | undefined {
  return attempt(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** Some file systems keep no birth time. */
export function birthTime(stats: Stats): number {
  return stats.birthtimeMs || stats.mtimeMs;
}

export function isFolder(path: string): boolean {
  return attempt(() => statSync(path, { throwIfNoEntry: false }))?.isDirectory() ?? false;
}

export function entriesIn(folder: string): Dirent[] {
  return attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

export function pathsIn(folder: string): string[] {
  return entriesIn(folder).map(({ name }) => join(folder, name));
}

/** The real path of something that need not exist yet. Calls for many paths in the same folders can share `known`. */
export function realPath(path: string, known?: Map<string, string>): string {
  const parent = dirname(path);
  const ofMissing = (): string => (parent === path ? path : join(realPath(parent, known), basename(path)));
  const real = known?.get(path) ?? (existsSync(path) ? realpathSync.native(path) : ofMissing());
  known?.set(path, real);
  return real;
}
