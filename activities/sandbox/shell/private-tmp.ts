import { spawn } from 'node:child_process';
import { hash, randomBytes } from 'node:crypto';
import { existsSync, readlinkSync, renameSync, rmdirSync, statfsSync, symlinkSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { attempt, inspect, pathsIn } from '../../util/inspect.js';
import { SYSTEM_PATH } from '../../util/programs.js';
import { UserError } from '../../util/user-error.js';

const SYSTEM = { env: { PATH: SYSTEM_PATH }, cwd: '/' };
/** What commands may still add once /tmp is over its limit, since many need a small temporary file. */
const SLACK_BYTES = 1 << 20;
/** The disk's usage can hide growth, as when something else is being deleted. So /tmp is also measured this often. */
const MAX_GAP_MS = 15_000;
/** After a measurement, the next waits this many times as long as it took. */
const REST_FACTOR = 4;
const FREED = 'freed-tmp-';
/** Some tools leave read-only folders behind. Neither program follows a symlink that it finds. */
const REMOVE = 'rm -rf -- "$@" || { chmod -R u+rwX "$@"; rm -rf -- "$@"; }';

/** Starting a process holds up the event loop, so goals that are due at the same poll start theirs one by one. */
let lastStart = Promise.resolve();

export const privateTmp = (shellFolder: string): string => join(shellFolder, 'tmp');

/**
 * The commands' $TMPDIR. Only Linux can show the private folder as /tmp. Elsewhere it is a symlink, since the path of a
 * socket has at most 104 bytes, and the folder's own would take most of them.
 */
export function tmpVariable(shellFolder: string): string {
  return process.platform === 'linux' ? '/tmp' : `/tmp/goal-${hash('sha256', shellFolder).slice(0, 12)}`;
}

/** Makes that symlink. Anyone can write to the real /tmp, so one that is there already must be ours. */
export function linkTmp(shellFolder: string): void {
  const [link, target] = [tmpVariable(shellFolder), privateTmp(shellFolder)];
  attempt(() => symlinkSync(target, link));
  if (inspect(link)?.uid !== process.getuid?.() || attempt(() => readlinkSync(link)) !== target)
    throw new UserError(`${link} is in the way of the goal's temporary folder. Remove it, then resume the goal.`);
}

/** Tells when a private /tmp grows past its limit. One that is over it already may stay so, and shrink. */
export class TmpGauge {
  /** The size that it must not pass. Unknown at first if an earlier shell has used the folder. */
  private ceiling: number | undefined;
  /** The last measured size, plus all that the disk has grown since. */
  private estimate = 0;
  private diskUsed: number | undefined;
  private measuredAt = performance.now();
  private restsUntil = 0;

  constructor(
    private readonly path: string,
    private readonly limit: number,
    private readonly signal: AbortSignal,
  ) {
    if (!existsSync(path)) this.ceiling = limit;
  }

  /** Call before the first command. */
  start(): void {
    this.diskUsed ??= usedBytes(this.path);
  }

  /** Its size, if that is too much. Asking the disk costs nothing, so the folder is walked only when that could be so. */
  async excess(): Promise<number | undefined> {
    const [now, used, ceiling] = [performance.now(), usedBytes(this.path), this.ceiling];
    this.estimate += Math.max(0, used - (this.diskUsed ?? 0));
    this.diskUsed = used;
    const isDue = this.estimate > this.limit || ceiling === undefined || now > this.measuredAt + MAX_GAP_MS;
    if (!isDue || now < this.restsUntil) return undefined;
    const size = await this.measure();
    if (size === undefined) return undefined;
    if (size > (ceiling ?? Infinity)) return size;
    this.ceiling = Math.min(ceiling ?? Infinity, this.ceilingFor(size));
    return undefined;
  }

  /** Call once the processes that filled it are gone. Only growth beyond its present size then counts. */
  async accept(): Promise<void> {
    const size = await this.measure();
    this.ceiling = size === undefined ? undefined : this.ceilingFor(size);
  }

  private ceilingFor(size: number): number {
    return size > this.limit ? size + SLACK_BYTES : this.limit;
  }

  /** `du` fails when a file vanishes under it, but still prints the total. */
  private async measure(): Promise<number | undefined> {
    await (lastStart = lastStart.then(() => yieldToOthers()));
    const startedAt = performance.now();
    const du = spawn('du', ['-skx', this.path], {
      ...SYSTEM,
      stdio: ['ignore', 'pipe', 'ignore'],
      signal: this.signal,
    });
    du.on('error', () => {});
    const size = 1024 * Number.parseInt(await text(du.stdout), 10);
    this.measuredAt = performance.now();
    this.restsUntil = this.measuredAt + REST_FACTOR * (this.measuredAt - startedAt);
    if (Number.isNaN(size)) return undefined;
    this.estimate = size;
    return size;
  }
}

/** How much of the file system that holds this path is in use. */
export function usedBytes(path: string): number {
  const disk = attempt(() => statfsSync(path));
  return disk ? (disk.blocks - disk.bfree) * disk.bsize : 0;
}

/**
 * Frees the /tmp of each of these shells' folders. Call it once their processes are gone. It returns at once: the
 * folders are moved aside, and deleted by a process that outlives this one.
 */
export function freePrivateTmp(shells: readonly string[]): void {
  for (const shell of shells) {
    if (process.platform !== 'linux') attempt(() => unlinkSync(tmpVariable(shell)));
    attempt(() => rmdirSync(privateTmp(shell)));
    attempt(() => renameSync(privateTmp(shell), join(shell, FREED + randomBytes(4).toString('hex'))));
  }
  const freed = shells.flatMap(pathsIn).filter((path) => basename(path).startsWith(FREED));
  if (freed.length === 0) return;
  // What cannot be deleted now goes at the next ending, or with the goal's folder.
  attempt(() =>
    spawn('/bin/sh', ['-c', REMOVE, 'sh', ...freed], { ...SYSTEM, stdio: 'ignore', detached: true })
      .on('error', () => {})
      .unref(),
  );
}
