import { appendFileSync, closeSync, copyFileSync, openSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { logPath } from './paths.js';

const MAX_BYTES = 5 * 1024 * 1024;

/** A line that cannot be written, as on a full disk, is dropped: no goal should stop for the sake of a log. */
export function appendToLog(path: string, line: string): void {
  rotateIfFull(path);
  try {
    appendFileSync(path, line, { mode: 0o600 });
  } catch {}
}

/** A line for the supervisor's log, in pino's format but without the memory that loading pino costs. */
export function note(home: string, msg: string): void {
  const line = JSON.stringify({ level: 30, time: new Date().toISOString(), pid: process.pid, msg });
  appendToLog(logPath(home, 'supervisor'), `${line}\n`);
}

/** Keeps one older file. It is copied and not renamed, because a process may have the log open as its output. */
export function rotateIfFull(path: string): void {
  try {
    if (logSize(path) < MAX_BYTES) return;
    try {
      copyFileSync(path, `${path}.1`);
    } finally {
      truncateSync(path);
    }
  } catch {}
}

/** Lends a descriptor for a child's output. Unlike a pipe, it still works when the parent is dead. */
export function withLogOutput<T>(path: string, use: (descriptor: number) => T): T {
  rotateIfFull(path);
  const descriptor = openSync(path, 'a', 0o600);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function logSize(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** The last distinct lines after an offset, less stack frames: what a person needs in order to see why it died. */
export function lastWords(path: string, offset = 0): string {
  if (logSize(path) === 0) return '';
  const log = readFileSync(path);
  const lines = log.toString('utf8', offset > log.length ? 0 : offset).split('\n');
  const telling = lines.filter((line) => /\w/.test(line) && !/^\s+at |^Node\.js v/.test(line)).map(plainMessage);
  return [...new Set(telling)].slice(-12).join('\n');
}

function plainMessage(line: string): string {
  try {
    const { msg, err } = JSON.parse(line) as { msg?: string; err?: { message?: string } };
    return [...new Set([msg, err?.message])].filter(Boolean).join(': ') || line;
  } catch {
    return line.slice(0, 500);
  }
}
