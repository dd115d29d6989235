import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { usingDiskReserve } from './disk-reserve.js';
import { isWithin } from '../util/files.js';
import { lockNote, tryLock } from '../util/lock.js';

interface Holder {
  workspace: string;
  command: string;
  pid: number;
}

/** Whether two workspaces share files: they are the same, or one lies in the other. */
export const overlap = (one: string, other: string): boolean => isWithin(one, other) || isWithin(other, one);

/** Gives the function that frees the lock, or says who holds the lock of this workspace or of one that overlaps it. */
export function tryWorkspaceLock(home: string, workspace: string, command: string): (() => void) | string {
  const folder = join(home, 'workspace-locks');
  const name = createHash('sha256').update(workspace).digest('hex').slice(0, 24);
  const note = JSON.stringify({ workspace, command, pid: process.pid } satisfies Holder);
  // Each taker looks for the others only once it holds its own lock, so two cannot both miss each other.
  const unlock = usingDiskReserve(home, () => tryLock(join(folder, name), process.pid, note));
  const rival = holdersIn(folder, unlock && name).find((holder) => overlap(holder.workspace, workspace));
  if (unlock && !rival) return unlock;
  unlock?.();
  const who = rival ? `${rival.command} (process ${rival.pid})` : 'another command';
  return `${who} to finish in ${rival?.workspace ?? workspace}`;
}

function holdersIn(folder: string, except: string | undefined): Holder[] {
  // A name with a dot is the draft of a lock.
  const names = readdirSync(folder).filter((name) => name !== except && !name.includes('.'));
  return names.flatMap((name) => lockNote(join(folder, name)) ?? []).map((note) => JSON.parse(note) as Holder);
}
