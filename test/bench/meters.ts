import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { processTree } from '../support/processes.js';
import { median, sum } from './figures.js';

const TICKS_A_SECOND = 100;

/** Proportional set size of these processes and their descendants. */
export function memoryMiB(roots: number[]): number {
  return sum(processTree(roots).map(({ pid }) => mebibytes(readProc(pid, 'smaps_rollup'), 'Pss')));
}

export function peakMemoryMiB(pid: number): number {
  return mebibytes(readProc(pid, 'status'), 'VmHWM');
}

/** How much of one core these processes and their descendants use, the ones that end meanwhile included. */
export async function corePercent(roots: number[], seconds: number): Promise<number> {
  const ticksOf = (pid: number) => sum(readProc(pid, 'stat').replace(/.*\) /, '').split(' ').slice(11, 15).map(Number));
  const ticks = () => sum(processTree(roots).map(({ pid }) => ticksOf(pid)));
  const before = ticks();
  await setTimeout(seconds * 1000);
  return (100 * (ticks() - before)) / TICKS_A_SECOND / seconds;
}

/** The median wall time and the peak resident size of a Node program, whose output is read and dropped. */
export async function timeNode(args: string[], options: { cwd?: string; env: Record<string, string> }, runs = 9) {
  const times: number[] = [];
  let peakMiB = 0;
  for (let run = 0; run < runs; run++) {
    const startedAt = performance.now();
    const child = spawn(process.execPath, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
    const sample = () => (peakMiB = Math.max(peakMiB, peakMemoryMiB(child.pid ?? 0)));
    const sampling = setInterval(sample, 20);
    let stderr = '';
    child.stdout.resume();
    child.stderr.on('data', (chunk) => (stderr += chunk));
    const [code] = await once(child, 'close');
    clearInterval(sampling);
    if (code !== 0) throw new Error(`${args.join(' ')} exited ${code}: ${stderr}`);
    times.push(performance.now() - startedAt);
  }
  return { ms: median(times), peakMiB };
}

function mebibytes(report: string, field: string): number {
  return Number(new RegExp(`^${field}:\\s*(\\d+) kB`, 'm').exec(report)?.[1] ?? 0) / 1024;
}

/** Empty for a process that has just ended. */
function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code ?? '')) return '';
    throw error;
  }
}
