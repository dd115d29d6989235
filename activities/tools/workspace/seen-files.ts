import { hash } from 'node:crypto';
import { readPlain, statOf } from '../../checkpoint/disk.js';
import { toRaw } from '../../checkpoint/raw-paths.js';
import { isWithin } from '../../util/files.js';
import type { SharedWorkspace } from './shared-workspace.js';

/** A digest of each file as the model last saw it, by absolute path. */
type Seen = ReadonlyMap<string, string>;

const MAX_HASHED_BYTES = 4 * 2 ** 20;

/** Why the model may not change this file yet: it would be working from a version that is out of date. */
export async function outdatedViewOf(file: string, seen: Seen, shared: SharedWorkspace): Promise<string | undefined> {
  const [now, then] = [digestOf(file), seen.get(file)];
  if (now === undefined || now === then) return undefined;
  const fix = 'so nothing was written. Read it with the read tool, and keep what is new in it.';
  if (then !== undefined) return `${file} has changed since you last saw it, ${fix}`;
  const isChanged = await shared.isChangedByOthers(file);
  return isChanged ? `${file} was changed by the user or a background process, ${fix}` : undefined;
}

/** The files among `hits` that the model knows as they are. It will know what its own command does to them. */
export function knownFilesAmong(seen: Seen, hits: readonly string[]): string[] {
  if (hits.length === 0) return [];
  const isKnown = ([file, digest]: [string, string]): boolean =>
    hits.some((hit) => isWithin(hit, file)) && digestOf(file) === digest;
  return [...seen].filter(isKnown).map(([file]) => file);
}

export function digestsOf(files: readonly (string | undefined)[]): Record<string, string> | undefined {
  const digests = files.flatMap((file) => {
    const digest = file && digestOf(file);
    return digest ? [[file, digest] as const] : [];
  });
  return digests.length > 0 ? Object.fromEntries(digests) : undefined;
}

/** Undefined for anything but a file. */
function digestOf(file: string): string | undefined {
  const stats = statOf(toRaw(file));
  if (!stats?.isFile()) return undefined;
  return hash('sha1', readPlain(toRaw(file), MAX_HASHED_BYTES) ?? `${stats.size} ${stats.mtimeMs}`).slice(0, 16);
}
