// macOS, and Windows' drives under WSL, take names that differ in letter case or Unicode form for the same name. The
// kernel's sandbox judges the file that a path leads to. Code in the worker judges the path, so it must know this too.
import type { Layout } from './layout.js';

/** Folders in which macOS shows every file a second time, folded. */
const SECOND_ROOTS = ['/SYSTEM/VOLUMES/DATA', '/.VOL', '/.NOFOLLOW', '/.RESOLVE'];

/** The same text for all spellings that some file system takes for one path. */
export function folded(path: string): string {
  // Through both cases, since `ẞ` has the lower case `ß`, whose upper case is `SS`.
  return path
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .normalize('NFD')
    .toLowerCase()
    .toUpperCase();
}

/** The layout in which to look up a folded path. Use it only to refuse: where case counts, these are other files. */
export function foldedLayout(layout: Layout): Layout {
  return {
    ...layout,
    mounts: [
      ...SECOND_ROOTS.map((path) => ({ path, access: 'hidden' as const })),
      ...layout.mounts.map((mount) => ({ ...mount, path: folded(mount.path) })),
    ],
    forbidden: layout.forbidden.map(folded),
  };
}
