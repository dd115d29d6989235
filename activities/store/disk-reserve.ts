import { rmSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../util/files.js';
import { UserError } from '../util/user-error.js';

const RESERVE_BYTES = 2 * 1024 * 1024;
/** More than the reserve, so that releasing the reserve lets goals stop cleanly but not go on. */
const MIN_FREE_BYTES = 2 * RESERVE_BYTES;

export const DISK_FULL = 'The disk is full. Free some space (`goal prune` helps), then run `goal resume`.';

export const isDiskFull = (error: unknown): boolean => ['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '');

/** Whether a reply that is bought now could still be recorded. Some file systems report no size at all. */
export function hasRoom(folder: string): boolean {
  const { blocks, bavail, bsize } = statfsSync(folder);
  return blocks === 0 || bavail * bsize >= MIN_FREE_BYTES;
}

/** Sets a little space aside, so that Temporal and the goal's folder can still record that the disk is full. */
export function keepDiskReserve(home: string): void {
  const path = join(home, 'reserve');
  if (!hasRoom(home)) throw new UserError(`The disk of ${home} is full. Free some space; \`goal prune\` helps.`);
  if (statSync(path, { throwIfNoEntry: false })?.size === RESERVE_BYTES) return;
  writeFileSync(path, Buffer.alloc(RESERVE_BYTES, 1), { mode: 0o600 });
}

export function releaseDiskReserve(home: string): void {
  rmSync(join(home, 'reserve'), { force: true });
}

export function usingDiskReserve<T>(home: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    releaseDiskReserve(home);
    return write();
  }
}
