import { totalmem } from 'node:os';
import type { Limit, SandboxPolicy } from './types.js';

export const DEFAULT_MAX_TMP_GB = 4;

/** A limit that was passed. The sizes are in bytes. */
export interface Breach {
  limit: Limit;
  allowed: number;
  used: number;
}

/** In bytes. Infinity is no limit. Without a sandbox there is no private /tmp. */
export function limitsOf({ maxMemory, maxTmp, sandbox }: SandboxPolicy): Record<Limit, number> {
  const machine = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return {
    memory: maxMemory === undefined ? machine / 2 : (maxMemory ?? Infinity),
    tmp: maxTmp === null || !sandbox ? Infinity : (maxTmp ?? DEFAULT_MAX_TMP_GB * 2 ** 30),
  };
}

export function killedNotice(breach: Breach): string {
  return `[Killed, with all background processes of its shell: ${causeOf(breach)} ${adviceOn(breach)}]`;
}

/** For a breach between commands. It is shown with the next command's result. */
export function earlierNotice(breach: Breach, ended: readonly string[]): string {
  const loss = ended.length > 0 ? ` That ended ${ended.join(' and ')}.` : '';
  return `[Since your last command, ${causeOf(breach)}${loss} ${adviceOn(breach)}]`;
}

function causeOf({ limit, allowed, used }: Breach): string {
  const what = limit === 'memory' ? "the memory of the goal's processes, with their /dev/shm," : 'the private /tmp';
  return `${what} reached ${sizeText(used)}, over the limit of ${sizeText(allowed)}.`;
}

function adviceOn({ limit }: Breach): string {
  return limit === 'memory'
    ? 'Files in /dev/shm went with that shell. Look for a leak or an endless loop, or use less at once: fewer parallel jobs, smaller batches. If the work needs more, the user can run `goal amend --max-memory SIZE`.'
    : 'Its files are still there: delete what you do not need (`du -sh "$TMPDIR"/*`). Until it is under the limit, a command that adds to it is killed. If the work needs more, the user can run `goal amend --max-tmp SIZE`.';
}

function sizeText(bytes: number): string {
  const [amount, unit] = bytes < 2 ** 30 ? [bytes / 2 ** 20, 'MB'] : [bytes / 2 ** 30, 'GB'];
  return `${Number(amount.toFixed(unit === 'MB' ? 1 : 2))} ${unit}`;
}
