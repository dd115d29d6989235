import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from './files.js';
import { processStamp } from './process-stamp.js';

// A lock is a folder with one entry, named for the holder. A folder can be renamed onto an empty folder but not onto a
// full one, so one taker wins; and a dead holder's entry is removed by name, so a slow taker cannot evict a live one.

/** Takes the lock for a process, by default this one. Gives the function that frees it, or undefined if it is held. */
export function tryLock(path: string, pid = process.pid): (() => void) | undefined {
  for (const entry of entriesOf(path)) {
    if (isAlive(entry)) return undefined;
    rmSync(join(path, entry), { force: true });
  }

  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${path}.`);
  const entry = [pid, processStamp(pid), draft.slice(path.length + 1)].join('_');
  try {
    writeFileSync(join(draft, entry), '');
    renameSync(draft, path);
    return () => release(path, entry);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (isNotEmpty(error)) return undefined;
    throw error;
  }
}

/** Waits for the lock, however long that takes, and holds it while `work` runs. */
export async function withLock<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  let unlock = tryLock(path);
  while (!unlock) {
    await sleep(20);
    unlock = tryLock(path);
  }
  try {
    return await work();
  } finally {
    unlock();
  }
}

/** The pid of the holder, if it is alive. */
export function lockHolder(path: string): number | undefined {
  const entry = entriesOf(path).find(isAlive);
  return entry === undefined ? undefined : Number.parseInt(entry, 10);
}

function entriesOf(path: string): string[] {
  try {
    return readdirSync(path);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return [];
    throw error;
  }
}

function isAlive(entry: string): boolean {
  const [, pid, stamp] = /^(\d+)_([^_]+)_/.exec(entry) ?? [];
  return stamp !== undefined && processStamp(Number(pid)) === stamp;
}

function release(path: string, entry: string): void {
  rmSync(join(path, entry), { force: true });
  try {
    rmdirSync(path);
  } catch (error) {
    if (!isNotEmpty(error) && errorCode(error) !== 'ENOENT') throw error;
  }
}

function isNotEmpty(error: unknown): boolean {
  return errorCode(error) === 'ENOTEMPTY' || errorCode(error) === 'EEXIST';
}
