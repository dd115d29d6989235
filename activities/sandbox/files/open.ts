import { closeSync, constants, fstatSync, lstatSync, openSync, readlinkSync, type Stats } from 'node:fs';
import type { ResolvedPath } from './access.js';

export interface Opened {
  fd: number;
  stats: Stats;
  /** Leads to what was opened, even if its path has since been made to lead elsewhere. */
  handle: string;
}

const IS_LINUX = process.platform === 'linux';
/** macOS refuses a symlink anywhere in the path. Node has no name for the flag. */
const O_NOFOLLOW_ANY = 0x2000_0000;
const SAFELY = constants.O_NONBLOCK | constants.O_NOCTTY | (IS_LINUX ? constants.O_NOFOLLOW : O_NOFOLLOW_ANY);

/**
 * Opens a file or folder. A background process can swap a symlink in after the path was judged,
 * so the kernel is asked what was in fact opened.
 */
export function open(
  { path, source }: Pick<ResolvedPath, 'path' | 'source'>,
  flags: number = constants.O_RDONLY,
): Opened {
  refuseSpecial(path, lstatSync(source));
  const fd = openSync(source, flags | SAFELY);
  try {
    const handle = IS_LINUX ? `/proc/self/fd/${fd}` : source;
    if (IS_LINUX && readlinkSync(handle) !== source) throw new Error(`${path} changed while it was being opened.`);
    const stats = fstatSync(fd);
    refuseSpecial(path, stats);
    return { fd, stats, handle };
  } catch (error) {
    closeSync(fd);
    throw error;
  }
}

export function using<T>(opened: Opened, use: (opened: Opened) => T): T {
  try {
    return use(opened);
  } finally {
    closeSync(opened.fd);
  }
}

function refuseSpecial(path: string, stats: Stats): void {
  if (stats.isFile() || stats.isDirectory() || stats.isSymbolicLink()) return;
  const kind = stats.isFIFO() ? 'a named pipe' : stats.isSocket() ? 'a socket' : 'a device';
  throw new Error(`${path} is ${kind}, not a file.`);
}
