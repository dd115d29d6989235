import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../system/files.js';

const RESERVE_BYTES = 1024 * 1024;

export const isDiskFull = (error: unknown): boolean => ['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '');

/** Sets a little space aside, so that a goal can still say that the disk is full. */
export function keepReserve(home: string): void {
  const path = join(home, 'reserve');
  if (!existsSync(path)) writeFileSync(path, Buffer.alloc(RESERVE_BYTES, 1), { mode: 0o600 });
}

export function usingReserve(home: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    rmSync(join(home, 'reserve'), { force: true });
    write();
  }
}
