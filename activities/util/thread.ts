// All goals share the worker's event loop. Work that a goal can make arbitrarily slow is done in a thread of its own.
import { once } from 'node:events';
import { parentPort, Worker } from 'node:worker_threads';
import { builtPath } from './install.js';

/** A thread that passes this fails by itself, and the worker lives on. */
const MAX_HEAP_MB = 2048;

type Ask<Input, Output> = (input: Input, signal?: AbortSignal) => Promise<Output>;

/** Runs a built file that calls `answerInThread`, for as long as `use` takes. Ask one question at a time. */
export async function withThread<Input, Output, Result = Output>(
  entry: string,
  use: (ask: Ask<Input, Output>) => Promise<Result>,
): Promise<Result> {
  const thread = new Worker(builtPath(entry), {
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
  });
  const failed = once(thread, 'error').then(([error]) => Promise.reject(error as Error));
  failed.catch(() => undefined);
  try {
    return await use(async (input, signal) => {
      thread.postMessage(input);
      const [output] = await Promise.race([once(thread, 'message', { signal }), failed]);
      return output as Output;
    });
  } finally {
    void thread.terminate();
  }
}

export function answerInThread<Input>(answer: (input: Input) => unknown): void {
  parentPort?.on('message', (input: Input) => parentPort?.postMessage(answer(input)));
}
