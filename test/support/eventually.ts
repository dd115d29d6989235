import { setTimeout } from 'node:timers/promises';

type Falsy = false | 0 | '' | null | undefined;

/** The first truthy value of `probe`. `what` ends the sentence "Timed out waiting for". */
export async function eventually<T>(
  what: string,
  probe: () => T | Falsy | Promise<T | Falsy>,
  timeoutMs = 30_000,
): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (let pause = 10; ; pause = Math.min(pause * 1.5, 250)) {
    const value = await probe();
    if (value) return value;
    if (performance.now() > deadline) throw new Error(`Timed out after ${timeoutMs} ms waiting for ${what}.`);
    await setTimeout(pause);
  }
}
