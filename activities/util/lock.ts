import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from './files.js';
import { processStamp } from './process-stamp.js';

// A lock is a folder with one entry, named for the holder. A folder can be renamed onto an empty folder but not onto a
// full one, so one taker wins; and a dead holder's entry is removed by name, so a slow taker cannot evict a live one.

const RETRY_MS = 20;
/** Most locks are held for less than this, and so short a wait is not worth a message. */
const SILENT_MS = 1000;

/**
 * Takes the lock for a process, by default this one. Gives the function that frees it, or undefined if it is held.
 * Others can read the `note` while it is held.
 */
export function tryLock(path: string, pid = process.pid, note = ''): (() => void) | undefined {
  for (const entry of entriesOf(path)) {
    if (isAlive(entry)) return undefined;
    rmSync(join(path, entry), { force: true });
  }

  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${path}.`);
  const entry = [pid, processStamp(pid), draft.slice(path.length + 1)].join('_');
  try {
    writeFileSync(join(draft, entry), note);
    renameSync(draft, path);
    return () => release(path, entry);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (isNotEmpty(error)) return undefined;
    throw error;
  }
}

/** Waits for the lock, and holds it while `work` runs. `purpose` says what it is held for, as in "stop the stack". */
export function withLock<T>(path: string, work: () => T | Promise<T>, purpose = `release ${path}`): Promise<T> {
  return holdLock(() => tryLock(path) ?? `another process to ${purpose}`, work);
}

/**
 * Calls `take` until it gives the function that frees a lock, however long that takes, and holds the lock while `work`
 * runs. Until then `take` says what it waits for, which a long wait prints on stderr.
 */
export async function holdLock<T>(take: () => (() => void) | string, work: () => T | Promise<T>): Promise<T> {
  let tellAt = performance.now() + SILENT_MS;
  let taken = take();
  while (typeof taken === 'string') {
    if (performance.now() > tellAt) {
      process.stderr.write(`Waiting for ${taken}.\n`);
      tellAt = Infinity;
    }
    // Random, so that two takers who backed off together do not collide again.
    await sleep(RETRY_MS * (0.5 + Math.random()));
    taken = take();
  }
  try {
    return await work();
  } finally {
    taken();
  }
}

/** The note of the holder, if it is alive. */
export function lockNote(path: string): string | undefined {
  const entry = entriesOf(path).find(isAlive);
  try {
    return entry && readFileSync(join(path, entry), 'utf8');
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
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
