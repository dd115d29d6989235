import { rmSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../system/files.js';
import { UserError } from '../system/user-error.js';

const RESERVE_BYTES = 2 * 1024 * 1024;
/** More than the reserve, so that giving that up lets goals stop in good order, but not go on. */
const LEAST_FREE_BYTES = 2 * RESERVE_BYTES;

export const DISK_FULL = 'The disk is full. Free some space (`goal prune` helps), then run `goal resume`.';

export const isDiskFull = (error: unknown): boolean => ['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '');

/** Whether a reply that is bought now could still be recorded. Some file systems report no size at all. */
export function hasRoom(folder: string): boolean {
  const { blocks, bavail, bsize } = statfsSync(folder);
  return blocks === 0 || bavail * bsize >= LEAST_FREE_BYTES;
}

/** Sets a little space aside, so that Temporal and the goal's folder can still record that the disk is full. */
export function keepReserve(home: string): void {
  const path = join(home, 'reserve');
  if (!hasRoom(home)) throw new UserError(`The disk of ${home} is full. Free some space; \`goal prune\` helps.`);
  if (statSync(path, { throwIfNoEntry: false })?.size === RESERVE_BYTES) return;
  writeFileSync(path, Buffer.alloc(RESERVE_BYTES, 1), { mode: 0o600 });
}

export function releaseReserve(home: string): void {
  rmSync(join(home, 'reserve'), { force: true });
}

export function usingReserve<T>(home: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    releaseReserve(home);
    return write();
  }
}
