import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { errorCode } from './files.js';

let ownStamp: string | undefined;
let bootId: string | undefined;

/** Tells a process from every other that had or will have its pid. Undefined once it is dead, as a zombie is. */
export function processStamp(pid: number): string | undefined {
  const read = process.platform === 'linux' ? stampFromProc : stampFromPs;
  if (pid !== process.pid) return read(pid);
  ownStamp ??= read(pid);
  return ownStamp;
}

function stampFromProc(pid: number): string | undefined {
  bootId ??= readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The program's name comes before these fields, and may itself hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const [state, startTicks] = [fields[0], fields[19]];
    return state === 'Z' || state === 'X' ? undefined : `${bootId}-${startTicks}`;
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ESRCH') return undefined;
    throw error;
  }
}

function stampFromPs(pid: number): string | undefined {
  const { stdout, error } = spawnSync('/bin/ps', ['-o', 'stat=', '-o', 'lstart=', '-p', String(pid)], {
    encoding: 'utf8',
    env: { TZ: 'UTC', LC_ALL: 'C' },
  });
  if (error) throw error;
  const [state, ...started] = stdout.trim().split(/[\s:]+/);
  return !state || state.startsWith('Z') ? undefined : started.join('-');
}
