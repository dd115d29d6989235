import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 10;

/**
 * Synchronous file calls are several times faster than their promises, so long loops use them and rest now and then
 * to let other goals run: `if (pace.due) await pace.rest()`.
 */
export class Pace {
  #restedAt = performance.now();

  constructor(readonly signal?: AbortSignal) {}

  get due(): boolean {
    return performance.now() - this.#restedAt > SLICE_MS;
  }

  async rest(): Promise<void> {
    await setImmediate();
    this.signal?.throwIfAborted();
    this.#restedAt = performance.now();
  }
}
