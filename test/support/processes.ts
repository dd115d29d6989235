import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { errorCode, isWithin } from '../../activities/util/files.js';

export interface LiveProcess {
  pid: number;
  parent: number;
  command: string;
}

/** A number of seconds that no other process has on its command line: `sleep ${marker}` can then be found. */
export function newMarker(): string {
  return `600.${randomInt(1e11, 1e12)}`;
}

/** The processes with this text on their command line, those in a sandbox included. */
export function processesWith(marker: string): LiveProcess[] {
  return liveProcesses().filter(({ command }) => command.includes(marker));
}

/** The processes that name a path in this folder or, where /proc tells, run in it. */
export function processesIn(folder: string): LiveProcess[] {
  return liveProcesses().filter(({ pid, command }) => command.includes(folder) || isWithin(folder, cwdOf(pid)));
}

/** The live ones among these processes and their descendants. */
export function processTree(roots: number[]): LiveProcess[] {
  const all = liveProcesses();
  const tree = new Set(all.filter(({ pid }) => roots.includes(pid)));
  for (const { pid } of tree) for (const child of all) if (child.parent === pid) tree.add(child);
  return [...tree];
}

export function isAlive(pid: number): boolean {
  return liveProcesses().some((live) => live.pid === pid);
}

/** Signals a process that may have just ended by itself. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (errorCode(error) !== 'ESRCH') throw error;
  }
}

/** Tests poll this, and reading /proc costs far less than starting `ps`. */
function liveProcesses(): LiveProcess[] {
  return process.platform === 'linux' ? readdirSync('/proc').flatMap(fromProc) : fromPs();
}

function fromProc(name: string): LiveProcess[] {
  if (!/^\d+$/.test(name)) return [];
  try {
    const stat = readFileSync(`/proc/${name}/stat`, 'utf8');
    const [state, parent] = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 2);
    if (state === 'Z' || state === 'X') return [];
    const command = readFileSync(`/proc/${name}/cmdline`, 'utf8').replaceAll('\0', ' ').trimEnd();
    return [{ pid: Number(name), parent: Number(parent), command }];
  } catch {
    // It has just ended.
    return [];
  }
}

function fromPs(): LiveProcess[] {
  const columns = ['pid=', 'ppid=', 'stat=', 'args='].flatMap((column) => ['-o', column]);
  const table = execFileSync('ps', ['-Aww', ...columns], { encoding: 'utf8', maxBuffer: Infinity });
  return [...table.matchAll(/^ *(\d+) +(\d+) +[^Z ]\S* +(.*)/gm)].map(([, pid, parent, command = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
}

function cwdOf(pid: number): string {
  try {
    return readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return '';
  }
}
