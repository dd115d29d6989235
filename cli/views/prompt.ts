import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';

/** Keys that were pressed before the question was put must not answer it. */
const TYPED_AHEAD_MS = 150;

export const canPrompt = (): boolean => process.stdin.isTTY && process.stdout.isTTY;

/** One line from the terminal; undefined if the input ends or `signal` aborts first. Ctrl-C stays an ordinary SIGINT. */
export async function prompt(question: string, signal?: AbortSignal): Promise<string | undefined> {
  const lines = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  const closed = new Promise<undefined>((resolve) => lines.once('close', () => resolve(undefined)));
  try {
    await sleep(TYPED_AHEAD_MS);
    return (await Promise.race([lines.question(question, { signal }), closed]))?.trim();
  } catch {
    return undefined;
  } finally {
    lines.close();
  }
}

export async function askYesNo(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await prompt(`${question} [y/N] `)) ?? '');
}
