import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { promisify } from 'node:util';
import { errorCode } from '../../util/files.js';
import { attempt } from '../../util/inspect.js';
import { MARK } from './launcher-script.js';

export interface Process {
  pid: number;
  parent: number;
  group: number;
  /** Resident and swapped. Pages that it shares count in full, so a sum of these can be far too high. */
  bytes: number;
}

/** What tells a launcher's commands from the other processes of the machine. */
export type Origin = { parent: number } | { groups: number[]; launcherId: string };

/** Gives the processes of that origin, and all that descend from them. */
export type ProcessTable = (origin: Origin) => Promise<Process[]>;

const READS_AT_A_TIME = 50;
const LAUNCHER_ID = new RegExp(`(?:^|\\0)${MARK}=(\\w+)\\.`);

/** The launcher that each process is marked with, kept so that an environment is read only once. */
let knownMarks = new Map<number, string | undefined>();

/** One look at the machine's processes, which serves all goals. */
export async function readProcessTable(): Promise<ProcessTable> {
  const all = process.platform === 'linux' ? await listFromProc() : await listFromPs();
  const [byParent, byGroup] = [indexBy(all, ({ parent }) => parent), indexBy(all, ({ group }) => group)];
  let byMark: ReturnType<typeof indexByMark> | undefined;

  return async (origin) => {
    const found = new Set(
      'parent' in origin
        ? byParent.get(origin.parent)
        : [
            ...origin.groups.flatMap((group) => byGroup.get(group) ?? []),
            ...((await (byMark ??= indexByMark(all))).get(origin.launcherId) ?? []),
          ],
    );
    for (const { pid } of found) for (const child of byParent.get(pid) ?? []) found.add(child);
    return [...found];
  };
}

/**
 * The memory that ending these processes would free: a shared page counts once, and a mapped file not at all.
 * `inMemoryFiles` is the size of their /dev/shm. This is slow, since the kernel has to visit every page.
 */
export async function exactBytes(processes: readonly Process[], inMemoryFiles: number): Promise<number> {
  let [own, shared] = [0, 0];
  for (const { pid, bytes } of processes) {
    try {
      const rollup = await readFile(`/proc/${pid}/smaps_rollup`, 'latin1');
      own += 1024 * ((field(rollup, 'Pss_Anon') ?? field(rollup, 'Pss') ?? 0) + (field(rollup, 'SwapPss') ?? 0));
      shared += 1024 * (field(rollup, 'Pss_Shmem') ?? 0);
    } catch (error) {
      // The process has gone, or else this system gives no better figure.
      if (process.platform !== 'linux' || errorCode(error) === 'EACCES') own += bytes;
    }
  }
  // A file of /dev/shm that is mapped is in both figures.
  return own + Math.max(shared, inMemoryFiles);
}

/** Many Linux containers have no `ps`. */
async function listFromProc(): Promise<Process[]> {
  const found: Process[] = [];
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  for (const [index, pid] of pids.entries()) {
    if (index % READS_AT_A_TIME === 0) await yieldToOthers();
    const status = attempt(() => readFileSync(`/proc/${pid}/status`, 'utf8')) ?? '';
    const [parent = 0, group = 0, resident = 0, swapped = 0] = ['PPid', 'NSpgid', 'VmRSS', 'VmSwap'].map((name) =>
      field(status, name),
    );
    found.push({ pid, parent, group, bytes: 1024 * (resident + swapped) });
  }
  return found;
}

export async function listFromPs(): Promise<Process[]> {
  const columns = ['pid', 'ppid', 'pgid', 'rss'].flatMap((name) => ['-o', `${name}=`]);
  const { stdout } = await promisify(execFile)('/bin/ps', ['-A', ...columns], { env: {}, cwd: '/' });
  return stdout
    .trim()
    .split('\n')
    .map((line) => {
      const [pid = 0, parent = 0, group = 0, resident = 0] = line.trim().split(/\s+/).map(Number);
      return { pid, parent, group, bytes: 1024 * resident };
    });
}

/** Finds a daemon, which has left its group and lost its parent. Only Linux shows the mark. */
async function indexByMark(all: readonly Process[]): Promise<Map<string | undefined, Process[]>> {
  const marks: typeof knownMarks = new Map();
  const read = async (pid: number): Promise<string | undefined> =>
    LAUNCHER_ID.exec(await readFile(`/proc/${pid}/environ`, 'latin1').catch(() => ''))?.[1];
  for (const { pid } of all) marks.set(pid, knownMarks.has(pid) ? knownMarks.get(pid) : await read(pid));
  knownMarks = marks;
  return indexBy(all, ({ pid }) => marks.get(pid));
}

function indexBy<Key>(all: readonly Process[], keyOf: (each: Process) => Key): Map<Key, Process[]> {
  const index = new Map<Key, Process[]>();
  for (const each of all) {
    const same = index.get(keyOf(each)) ?? [];
    same.push(each);
    index.set(keyOf(each), same);
  }
  return index;
}

function field(text: string, name: string): number | undefined {
  const start = text.indexOf(`\n${name}:`);
  return start < 0 ? undefined : Number.parseInt(text.slice(start + name.length + 2), 10);
}
