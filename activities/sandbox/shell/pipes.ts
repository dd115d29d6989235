import { execFile } from 'node:child_process';
import { closeSync, constants, mkdirSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { poll, readChunk } from './fifo.js';

/**
 * Named pipes in a folder that commands cannot change. Output through a pipe takes no disk, and each command has its
 * own, so that what a server prints later is not taken for another command's result.
 */
export interface Pipes {
  folder: string;
  /** Makes sure that a set of pipes is free for the next command. */
  stock(): Promise<void>;
  /** `input` is what the runner reads. `onOutput` must copy what it keeps. */
  connect(input: readonly string[], onOutput: (bytes: Buffer) => void): Promise<Connection>;
  close(): void;
}

interface Connection {
  slot: string;
  /** Call once the command has ended. Takes the last of its output, and gives the directory that it reported. */
  finish(): string | undefined;
}

const { O_RDONLY, O_WRONLY, O_RDWR, O_NONBLOCK } = constants;
/** The most that a pipe holds, in chunks. Beyond that, output can only come from a process left running. */
const CHUNKS_IN_A_PIPE = 16;
/** Past this many bytes, or once the command has ended, a flood is slowed down. */
const FULL_SPEED_BYTES = 1 << 30;

export function openPipes(parent: string, mkfifo: string): Pipes {
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(`${parent}/`);
  const free: string[] = [];
  /** For each pipe that is being read, the function that stops that. */
  const readers = new Set<() => void>();
  let slots = 0;

  const stock = async (): Promise<void> => {
    if (free.length > 0) return;
    const slot = String(slots++);
    await promisify(execFile)(mkfifo, [`${slot}.out`, `${slot}.cwd`], { cwd: folder, env: {} });
    free.push(slot);
  };

  const connect: Pipes['connect'] = async (input, onOutput) => {
    let slot = free.pop();
    for (; slot === undefined; slot = free.pop()) await stock();
    const path = join(folder, slot);
    writeFileSync(`${path}.in`, input.map((field) => `${field}\0`).join(''), { mode: 0o600 });
    const out = openSync(`${path}.out`, O_RDONLY | O_NONBLOCK);
    // Without a writer of our own, the pipe would seem to have ended before the command opens it.
    const holder = openSync(`${path}.out`, O_WRONLY | O_NONBLOCK);
    const cwd = openSync(`${path}.cwd`, O_RDWR | O_NONBLOCK);

    let isFinished = false;
    let total = 0;
    const polling = poll(() => {
      const bytes = readChunk(out);
      if (!bytes) release();
      if (!bytes?.length) return false;
      if (!isFinished) onOutput(bytes);
      total += bytes.length;
      if (total > FULL_SPEED_BYTES) polling.slowDown();
      return true;
    });
    const release = (): void => {
      if (!readers.delete(release)) return;
      polling.stop();
      closeSync(out);
      free.push(slot);
    };
    readers.add(release);

    const finish = (): string | undefined => {
      closeSync(holder);
      if (readers.has(release) && drain(out, onOutput)) release();
      isFinished = true;
      polling.slowDown();
      let reported = '';
      drain(cwd, (bytes) => (reported += bytes.toString()));
      closeSync(cwd);
      rmSync(`${path}.in`, { force: true });
      return reported.split('\0').at(-2);
    };
    return { slot, finish };
  };

  const close = (): void => {
    for (const release of readers) release();
    rmSync(folder, { recursive: true, force: true });
  };
  return { folder, stock, connect, close };
}

/** Reads what is there now. True if no writer is left. */
function drain(fd: number, onBytes: (bytes: Buffer) => void): boolean {
  for (let count = 0; count <= CHUNKS_IN_A_PIPE; count++) {
    const bytes = readChunk(fd);
    if (!bytes?.length) return !bytes;
    onBytes(bytes);
  }
  return false;
}
