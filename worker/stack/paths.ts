import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { lockHolder } from '../../activities/util/lock.js';

/** The processes of a stack. Each holds a lock of its name for as long as it lives, and has a log of its name. */
export type Part = 'supervisor' | 'server' | 'worker';

export function pidOf(home: string, part: Part): number | undefined {
  return lockHolder(lockPath(home, part));
}

/** The `control` lock is held by whoever is starting or stopping the stack. */
export function lockPath(home: string, name: Part | 'control'): string {
  return stackPath(home, `${name}.lock`);
}

export function stackPath(home: string, name: string): string {
  return join(home, 'stack', name);
}

export function logFolder(home: string): string {
  return join(home, 'logs');
}

export function logPath(home: string, name: string): string {
  return join(logFolder(home), `${name}.log`);
}

/** Where the stack's processes run. The sandbox library treats the working folder as a project, so it must be none. */
export function emptyFolder(home: string): string {
  return stackPath(home, 'empty');
}

export function makeFolders(home: string): void {
  for (const folder of [emptyFolder(home), logFolder(home)]) mkdirSync(folder, { recursive: true, mode: 0o700 });
}
