import { randomBytes } from 'node:crypto';
import {
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { basename, dirname } from 'node:path';
import { inspect } from '../../util/inspect.js';
import { type Opened, open, using } from './open.js';
import type { ResolvedPath, FileAccess } from './access.js';

export const LARGEST_LOADED = 32 << 20;

interface Existing {
  stats: Stats;
  /** Undefined if the file is too large to hold. */
  bytes?: Buffer;
}

/** A file that is about to be changed. Opening it for writing lets the system refuse a read-only one. */
export function load(place: ResolvedPath): Existing {
  if (inspect(place.source)?.isDirectory()) throw new Error(`${place.path} is a folder, not a file.`);
  return using(open(place, constants.O_RDWR), ({ fd, stats }) => ({
    stats,
    bytes: stats.size > LARGEST_LOADED ? undefined : readFileSync(fd),
  }));
}

/** Readers see the old content or the new, never a part. The mode and the owner stay as in `before`. */
export function save(place: ResolvedPath, bytes: Buffer, before: Stats | undefined, access: FileAccess): void {
  if (place.writeInPlace) return overwrite(place, bytes);
  using(openFolder(dirname(place.path), access), ({ handle }) => {
    const draft = `${handle}/.goal-${randomBytes(6).toString('hex')}`;
    const fd = openSync(draft, 'wx', before ? 0o600 : 0o666);
    try {
      writeFileSync(fd, bytes);
      if (before) copyAttributes(fd, before);
      renameSync(draft, `${handle}/${basename(place.path)}`);
    } catch (error) {
      rmSync(draft, { force: true });
      throw error;
    } finally {
      closeSync(fd);
    }
  });
}

/** Makes the folder if need be, each level through its open parent. */
function openFolder(path: string, access: FileAccess): Opened {
  const place = access.place(path, 'write');
  if (!inspect(place.source)) {
    using(openFolder(dirname(path), access), ({ handle }) => mkdirSync(`${handle}/${basename(path)}`));
  }
  return open(place, constants.O_RDONLY | constants.O_DIRECTORY);
}

function overwrite(place: ResolvedPath, bytes: Buffer): void {
  using(open(place, constants.O_WRONLY), ({ fd, stats: { size } }) => {
    // Grow the file first, so that a full disk stops the write before any of the old content is gone.
    if (bytes.length > size) writeSync(fd, bytes, size, bytes.length - size, size);
    writeFileSync(fd, bytes);
    ftruncateSync(fd, bytes.length);
  });
}

function copyAttributes(fd: number, { uid, gid, mode }: Stats): void {
  try {
    fchownSync(fd, uid, gid);
  } catch {
    // Only root can change a file's owner.
  }
  fchmodSync(fd, mode);
}
