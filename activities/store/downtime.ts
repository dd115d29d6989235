// How long, in all, this home has had no worker awake: the stack was down, or the machine slept. Time caps leave it out.
// The file holds the total, and its modification time is the worker's last sign of life.
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, writeJson } from '../util/files.js';
import { attempt, inspect } from '../util/inspect.js';
import { usingDiskReserve } from './disk-reserve.js';

const HEARTBEAT_MS = 1000;
/** A shorter silence may be only a busy worker. */
const MIN_DOWNTIME_MS = 3000;

const fileIn = (home: string): string => join(home, 'downtime.json');

/** It includes a silence that has not ended yet. */
export function downtimeOf(home: string): number {
  const total = attempt(() => readJson<number>(fileIn(home))) ?? 0;
  return total + silenceOf(home);
}

/** For the worker, from when it can run goals until it exits. */
export function trackDowntime(home: string): void {
  const file = fileIn(home);
  const beat = (): void => {
    if (inspect(file) && silenceOf(home) === 0) return utimesSync(file, new Date(), new Date());
    usingDiskReserve(home, () => writeJson(file, downtimeOf(home), { flush: true }));
  };
  attempt(beat);
  setInterval(() => attempt(beat), HEARTBEAT_MS).unref();
}

export function lastSignOfLife(home: string): number | undefined {
  return inspect(fileIn(home))?.mtimeMs;
}

function silenceOf(home: string): number {
  const silence = Math.round(Date.now() - (lastSignOfLife(home) ?? Infinity));
  return silence < MIN_DOWNTIME_MS ? 0 : silence;
}
