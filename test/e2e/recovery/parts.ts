import { GoalFolder } from '../../../activities/store/goal-folder.js';
import type { Entry, EntryOf } from '../../../activities/journal/entries.js';
import { type Part, pidOf } from '../../../worker/stack/paths.js';
import { eventually } from '../../support/eventually.js';
import { processTree, signal } from '../../support/processes.js';
import type { Stack } from '../../support/stack.js';

export const PARTS: Part[] = ['supervisor', 'worker', 'server'];

export const folderOf = ({ home }: Stack, id: string) => new GoalFolder(home, id);

export function entriesOf<Type extends Entry['type']>(stack: Stack, id: string, type: Type): EntryOf<Type>[] {
  return stack.journalOf(id).filter((entry) => entry.type === type) as unknown as EntryOf<Type>[];
}

/** Signals a part of the stack as soon as there is one, and gives its pid. */
export async function send(name: NodeJS.Signals, { home }: Stack, part: Part): Promise<number> {
  const pid = await eventually(`a ${part}`, () => pidOf(home, part));
  signal(pid, name);
  return pid;
}

/** Kills parts at one instant, so that none can revive another, and with them all that they have started. */
export async function powerOff({ home }: Stack, parts = PARTS): Promise<void> {
  const pids = parts.flatMap((part) => pidOf(home, part) ?? []);
  const spared = PARTS.filter((part) => !parts.includes(part)).map((part) => pidOf(home, part));
  const frozen: number[] = [];
  // Until it is frozen, a process can still start another.
  for (let found = pids; found.length > 0; ) {
    for (const pid of found) signal(pid, 'SIGSTOP');
    frozen.push(...found);
    found = processTree(pids).flatMap(({ pid }) => (frozen.includes(pid) || spared.includes(pid) ? [] : pid));
  }
  for (const pid of frozen) signal(pid, 'SIGKILL');
  await eventually('the parts to die', () => processTree(pids).length === 0);
}

/** A command that runs until the test makes this file. */
export const untilFile = (name: string) => `until test -e ${name}; do sleep 0.05; done`;
