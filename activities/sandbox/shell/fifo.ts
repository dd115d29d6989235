// Named pipes are polled. macOS tells of a write only once it has returned, and a write of over 8 KB does not return
// until it is read, so a reader that waited to be told would wait for ever. Linux polls too, so both run this code.
import { closeSync, readSync, writeSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { errorCode } from '../../util/files.js';

interface Poll {
  /** Polls quickly again, as when an answer is expected. */
  hurry(): void;
  /** Limits a flood to a chunk every few milliseconds, so that it does not occupy the worker. */
  slowDown(): void;
  stop(): void;
}

/** A writer that was blocked needs a moment to fill the pipe again, which is far less than the shortest timer. */
const IMMEDIATE_RETRIES = 20;
const GAP_MS = { slow: 10, longest: 100 };

const chunk = Buffer.allocUnsafe(1 << 16);

/** Calls `move` again and again: at once while it says that it moved bytes, and ever less often while it does not. */
export function poll(move: () => boolean): Poll {
  let [misses, shortestMs, isStopped] = [IMMEDIATE_RETRIES, 0, false];
  let timer: NodeJS.Timeout | undefined = setTimeout(next, 1);
  function next(): void {
    timer = undefined;
    if (!isStopped) misses = move() ? 0 : misses + 1;
    if (isStopped) return;
    const gapMs = Math.max(shortestMs, Math.min(misses - IMMEDIATE_RETRIES, GAP_MS.longest));
    if (gapMs > 0) timer = setTimeout(next, gapMs);
    else setImmediate(next);
  }
  return {
    hurry() {
      misses = IMMEDIATE_RETRIES;
      if (!timer || isStopped) return;
      clearTimeout(timer);
      timer = setTimeout(next, shortestMs);
    },
    slowDown: () => void (shortestMs = GAP_MS.slow),
    stop() {
      isStopped = true;
      clearTimeout(timer);
    },
  };
}

/** The next bytes, which the next read of any pipe overwrites. Empty if there are none yet, and null if no writer is left. */
export function readChunk(fd: number): Buffer | null {
  const size = unlessBlocked(() => readSync(fd, chunk));
  return size === 0 ? null : chunk.subarray(0, size ?? 0);
}

/** The stream closes the descriptor. */
export function readableFifo(fd: number): Readable & { poll: Poll } {
  const polling = poll(() => {
    if (stream.readableLength >= stream.readableHighWaterMark) return false;
    const bytes = readChunk(fd);
    if (!bytes) polling.stop();
    if (bytes?.length !== 0) stream.push(bytes && Buffer.from(bytes));
    return !!bytes?.length;
  });
  const stream = new Readable({ read() {}, destroy: (_error, done) => close(fd, polling, done) });
  return Object.assign(stream, { poll: polling });
}

/** The descriptor must be open for reading too, so that no write can fail. The stream closes it. */
export function writableFifo(fd: number, onWritten: () => void): Writable {
  let polling: Poll | undefined;
  return new Writable({
    write(bytes: Buffer, _encoding, done) {
      let written = 0;
      polling = poll(() => {
        const size = unlessBlocked(() => writeSync(fd, bytes, written)) ?? 0;
        written += size;
        if (written < bytes.length) return size > 0;
        polling?.stop();
        onWritten();
        done();
        return true;
      });
    },
    destroy: (_error, done) => close(fd, polling, done),
  });
}

function close(fd: number, polling: Poll | undefined, done: () => void): void {
  polling?.stop();
  closeSync(fd);
  done();
}

function unlessBlocked(transfer: () => number): number | undefined {
  try {
    return transfer();
  } catch (error) {
    if (errorCode(error) === 'EAGAIN') return undefined;
    throw error;
  }
}
