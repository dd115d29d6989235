import { rmSync } from 'node:fs';
import { readJson, writeJson } from '../util/files.js';
import { attempt } from '../util/inspect.js';
import type { GoalFolder } from './goal-folder.js';

/** Kept from a goal's first step in a worker until it gets somewhere, so the next worker finds it only after a crash. */
interface Crashes {
  /** Workers in a row that died while they ran the goal, before it got anywhere. */
  count: number;
  /** For how long the last of them may have run it. */
  lastedMs: number;
  /** Set while a worker runs it. */
  runningSince?: number;
}

/** From this count on a goal is suspected of causing the crashes, and at the other it is blocked. */
export const CRASHES = { suspect: 2, blocked: 4 };

const FILE = 'crashes.json';

export const readCrashes = (folder: GoalFolder): Crashes | undefined => attempt(() => readJson(folder.file(FILE)));

/** A full disk is for the journal to report. */
export function writeCrashes(folder: GoalFolder, crashes: Crashes | undefined): void {
  attempt(() => (crashes ? writeJson(folder.file(FILE), crashes) : rmSync(folder.file(FILE), { force: true })));
}
