import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  mkdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { namesIn, realPath, statOf } from '../disk.js';
import { onDisk, parentsOf, type RawPath } from '../raw-paths.js';
import { type Entry, MODE } from '../git/trees.js';

/** Changes files in the workspace, never through a symlink. Each method throws the reason why it could not. */
export class WorkspaceFiles {
  constructor(
    readonly root: RawPath,
    /** Paths to make for their owner alone. */
    readonly privatePaths: ReadonlySet<RawPath>,
  ) {}

  /** Undefined if a symlink leads to it, or if the disk ignores case and spells the name differently. */
  stat(path: RawPath): Stats | undefined {
    const absolute = this.#absolute(path);
    const stats = statOf(absolute);
    const checked = stats?.isSymbolicLink() ? dirname(absolute) : absolute;
    return realPath(checked) === checked ? stats : undefined;
  }

  remove(path: RawPath): void {
    if (this.stat(path)) unlinkSync(onDisk(this.#absolute(path)));
  }

  removeIfEmpty(folder: RawPath): void {
    const absolute = this.#absolute(folder);
    if (realPath(absolute) === absolute && namesIn(absolute)?.length === 0) rmdirSync(onDisk(absolute));
  }

  makeFolder(folder: RawPath): void {
    for (const path of [...parentsOf(folder), folder]) {
      const stats = statOf(this.#absolute(path));
      if (!stats) mkdirSync(onDisk(this.#absolute(path)), this.privatePaths.has(path) ? 0o700 : 0o777);
      else if (!stats.isDirectory()) throw new Error('a file or link that was kept is in the place of its folder');
    }
  }

  /**
   * Writes a temporary file and renames it, so that the file is never half written and its other hard links are
   * untouched.
   */
  write(path: RawPath, mode: Entry['mode'], content: Buffer): void {
    if (path.includes('/')) this.makeFolder(dirname(path));
    const absolute = this.#absolute(path);
    const present = statOf(absolute);
    if (present && !this.stat(path)) throw new Error('a file whose name differs only in case is in its place');
    if (present?.isDirectory()) this.#removeHollow(path);
    const draft = onDisk(`${dirname(absolute)}/.goal-${randomUUID()}`);
    const allowed = (mode === MODE.program ? 0o777 : 0o666) & (this.privatePaths.has(path) ? 0o700 : 0o777);
    try {
      if (mode === MODE.link) symlinkSync(content, draft);
      else writeFileSync(draft, content, { flag: 'wx', mode: allowed });
      if (mode !== MODE.link && present?.isFile()) chmodSync(draft, carryPermissions(present.mode, mode) & allowed);
      renameSync(draft, onDisk(absolute));
    } finally {
      rmSync(draft, { force: true });
    }
  }

  #removeHollow(folder: RawPath): void {
    if (!statOf(this.#absolute(folder))?.isDirectory())
      throw new Error('a folder with files that were kept is in its place');
    for (const name of namesIn(this.#absolute(folder)) ?? []) this.#removeHollow(`${folder}/${name}`);
    rmdirSync(onDisk(this.#absolute(folder)));
  }

  #absolute(path: RawPath): RawPath {
    return `${this.root}/${path}`;
  }
}

/** A program gets execute permission for everyone who may read it. */
function carryPermissions(present: number, mode: Entry['mode']): number {
  const kept = (present & 0o666) | 0o400;
  return mode === MODE.program ? kept | ((kept & 0o444) >> 2) : kept;
}
