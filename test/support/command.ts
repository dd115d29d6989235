import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { fileURLToPath } from 'node:url';

export const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

export interface RunOptions {
  cwd?: string;
  /** `undefined` takes a variable away. */
  env?: Record<string, string | undefined>;
  input?: string;
}

export interface Result {
  /** 128 + N after death by signal N. */
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** Await it for the result. Until then, it has the process and the output so far. */
export type Run = Promise<Result> & { child: ChildProcess; output: Pick<Result, 'stdout' | 'stderr'> };

/** Runs the built command with exactly this environment. */
export function runGoal(args: string[], { cwd, env, input }: RunOptions): Run {
  const child = spawn(process.execPath, [MAIN, ...args], { cwd, env: env ?? {} });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (chunk) => (output.stdout += chunk));
  child.stderr.setEncoding('utf8').on('data', (chunk) => (output.stderr += chunk));
  // A command that refuses its arguments exits without reading its input.
  child.stdin.on('error', () => {}).end(input);
  const result = once(child, 'close').then(([code, signal]) => ({
    exitCode: code ?? 128 + constants.signals[signal as NodeJS.Signals],
    ...output,
  }));
  return Object.assign(result, { child, output });
}

/** The document that a command printed under `--json`. The command must have succeeded. */
export async function jsonOf<T>(run: Run): Promise<T> {
  const { exitCode, stdout, stderr } = await run;
  if (exitCode === 0) return JSON.parse(stdout);
  throw new Error(`goal ${run.child.spawnargs.slice(2).join(' ')} exited ${exitCode}:\n${stderr}${stdout}`);
}
