import { constants, type Stats } from 'node:fs';
import { chmod, copyFile, lstat, lutimes, mkdir, readdir, readlink, symlink } from 'node:fs/promises';
import { errorCode } from '../../util/files.js';

export interface CopyRules {
  /** The path to copy in place of this one, or undefined to leave it out. */
  sourceOf(path: string): string | undefined;
  /** What the copy of a symlink is to point at. */
  targetOf(link: string, target: string): string;
}

/** Paths are bytes, since a file's name need not be UTF-8. */
interface Entry {
  from: Buffer;
  to: Buffer;
}

/** Enough to keep Node's file threads busy, and few enough that other goals' calls do not wait behind the copy. */
const AT_ONCE = 16;
/** A running server can remove a file at any time, and what the user cannot read, no command can. */
const LEFT_OUT = new Set(['ENOENT', 'EACCES']);
/** Without EXCL, Node truncates each new file, and ext4 then writes it to the disk at once. */
const COPY_MODE = constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL;
const SLASH = Buffer.from('/');

/** Copies folders, files and symlinks with their modes and times. Nothing is still being written once it has settled. */
export async function copyTree(from: string, to: string, rules: CopyRules, signal: AbortSignal): Promise<void> {
  const waiting: Entry[] = [{ from: Buffer.from(from), to: Buffer.from(to) }];
  const folders: { path: Buffer; stats: Stats }[] = [];

  const copy = async (entry: Entry): Promise<void> => {
    const path = entry.from.toString();
    const other = rules.sourceOf(path);
    if (other === undefined) return;
    const source = other === path ? entry.from : other;
    const stats = await lstat(source);
    if (stats.isDirectory()) {
      await mkdir(entry.to, { mode: 0o700 });
      folders.push({ path: entry.to, stats });
      for (const name of await readdir(source, 'buffer')) {
        waiting.push({ from: Buffer.concat([entry.from, SLASH, name]), to: Buffer.concat([entry.to, SLASH, name]) });
      }
      return;
    }
    if (stats.isFile()) await copyFile(source, entry.to, COPY_MODE);
    else if (stats.isSymbolicLink()) await symlink(rules.targetOf(path, await readlink(source)), entry.to);
    else return;
    await keepTimes(entry.to, stats);
  };

  while (waiting.length > 0) {
    signal.throwIfAborted();
    for (const result of await Promise.allSettled(waiting.splice(-AT_ONCE).map(copy))) {
      if (result.status === 'rejected' && !LEFT_OUT.has(errorCode(result.reason) ?? '')) throw result.reason;
    }
  }
  // Last, and children first: filling a folder changes its time, and its mode may forbid that.
  for (const { path, stats } of folders.reverse()) {
    signal.throwIfAborted();
    await keepTimes(path, stats);
    await chmod(path, stats.mode);
  }
}

function keepTimes(path: Buffer, { atimeMs, mtimeMs }: Stats): Promise<void> {
  // Node takes a negative number for the present time, but not a negative number in a string.
  return lutimes(path, String(atimeMs / 1000), String(mtimeMs / 1000));
}
