import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  realpathSync,
  type Stats,
} from 'node:fs';
import { readdir } from 'node:fs/promises';
import { errorCode } from '../util/files.js';
import { UserError } from '../util/user-error.js';
import { onDisk, type RawPath, toRaw } from './raw-paths.js';

/** Errors about one path. Any other, such as running out of file handles, must not be taken for a missing file. */
const OUT_OF_REACH = new Set(['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG', 'ENXIO', 'EINVAL']);

const LARGE_FOLDER_BYTES = 2 ** 16;

/** The workspace's real path. The functions below take absolute paths that begin with it. */
export function findRoot(workspace: string): RawPath {
  const root = realPath(toRaw(workspace));
  if (root && statOf(root)?.isDirectory()) return root;
  throw new UserError(`The workspace ${workspace} is missing. Put it back, or rebuild it with \`goal restore\`.`);
}

/** Like `findRoot`, for a workspace that may be missing. */
export function rootOf(workspace: string): RawPath {
  return realPath(toRaw(workspace)) ?? toRaw(workspace);
}

export function realPath(path: RawPath): RawPath | undefined {
  return attempt(() => realpathSync.native(onDisk(path), 'latin1'));
}

export function statOf(path: RawPath): Stats | undefined {
  return attempt(() => lstatSync(onDisk(path), { throwIfNoEntry: false }));
}

/** Undefined also for a folder that can be listed but not entered. */
export function namesIn(folder: RawPath): RawPath[] | undefined {
  return attempt(() => readdirSync(onDisk(`${folder}/.`), 'latin1'));
}

/** Like `namesIn`, but a large folder is listed on another thread. A folder's size grows with the number of its names. */
export async function listFolder(folder: RawPath): Promise<RawPath[] | undefined> {
  if ((statOf(folder)?.size ?? 0) < LARGE_FOLDER_BYTES) return namesIn(folder);
  return readdir(onDisk(`${folder}/.`), 'latin1').catch(unlessOutOfReach);
}

export function readLink(path: RawPath): Buffer | undefined {
  return attempt(() => readlinkSync(onDisk(path), 'buffer'));
}

/** Undefined for a file over `limit` bytes, and wherever `openPlain` gives nothing. */
export function readPlain(path: RawPath, limit: number): Buffer | undefined {
  const file = openPlain(path);
  if (!file) return undefined;
  try {
    if (file.size > limit) return undefined;
    const content = Buffer.allocUnsafe(file.size);
    return content.subarray(0, readSync(file.fd, content));
  } finally {
    closeSync(file.fd);
  }
}

/**
 * Opens a regular file that no symlink leads to. The goal's processes may swap a file for a FIFO, or a folder for a
 * link to the user's secrets, at any moment, so it is the open file that is examined.
 */
export function openPlain(path: RawPath): { fd: number; size: number } | undefined {
  const fd = attempt(() => openSync(onDisk(path), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK));
  if (fd === undefined) return undefined;
  const stats = fstatSync(fd);
  const opened = attempt(() => readlinkSync(`/proc/self/fd/${fd}`, 'latin1')) ?? realPath(path);
  if (stats.isFile() && (opened === path || opened === `${path} (deleted)`)) return { fd, size: stats.size };
  closeSync(fd);
  return undefined;
}

function attempt<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch (error) {
    return unlessOutOfReach(error);
  }
}

function unlessOutOfReach(error: unknown): undefined {
  if (OUT_OF_REACH.has(errorCode(error) ?? '')) return undefined;
  throw error;
}
