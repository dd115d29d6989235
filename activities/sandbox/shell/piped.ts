import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { closeSync, constants, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { shellWord } from '../../util/shell-word.js';
import { readableFifo, writableFifo } from './fifo.js';
import type { CommandResult, Piped, Program } from './types.js';

const { O_RDONLY, O_WRONLY, O_RDWR, O_NONBLOCK } = constants;
const KEPT_ERROR_CHARS = 16_000;

/**
 * Starts a program in a launcher's background, joined to the worker by named pipes in `folder`. Its arguments and
 * variables can hold secrets, so they reach it through its stdin and never through a file.
 */
export async function startPiped(
  { argv, env }: Program,
  folder: string,
  mkfifo: string,
  run: (command: string) => Promise<CommandResult>,
): Promise<Pick<Piped, 'stdin' | 'stdout' | 'errors'> & { disconnect(): void }> {
  const base = join(folder, randomBytes(6).toString('hex'));
  const paths = [`${base}.stdin`, `${base}.stdout`, `${base}.stderr`] as const;
  await promisify(execFile)(mkfifo, paths, { cwd: '/', env: {} });
  const stdout = readableFifo(openSync(paths[1], O_RDONLY | O_NONBLOCK));
  const stderr = readableFifo(openSync(paths[2], O_RDONLY | O_NONBLOCK));
  const stdin = writableFifo(openSync(paths[0], O_RDWR | O_NONBLOCK), () => stdout.poll.hurry());
  // Without writers of our own, the pipes would seem to have ended before the program opens them.
  const holders = paths.slice(1).map((path) => openSync(path, O_WRONLY | O_NONBLOCK));
  const disconnect = (): void => [stdin, stdout, stderr].forEach((stream) => stream.destroy());

  let errors = '';
  stderr.poll.slowDown();
  stderr.setEncoding('utf8').on('data', (chunk: string) => (errors = (errors + chunk).slice(-KEPT_ERROR_CHARS)));
  // When a program dies, the end of its stderr says why.
  stdout.once('end', () => stderr.poll.hurry());
  const exports = Object.entries(env).map(([name, value]) => `export ${shellWord(`${name}=${value}`)}; `);
  stdin.write(`${exports.join('')}exec -- ${argv.map(shellWord).join(' ')}\0`);
  try {
    const [input, output, error] = paths.map(shellWord);
    const program = `{ IFS= read -rd '' _start; (eval "$_start"); echo "[exit code $?]" >&2; }`;
    const started = await run(
      `exec 7<${input} 8>${output} 9>${error} || exit; ${program} <&7 >&8 2>&9 7<&- 8>&- 9>&- &`,
    );
    if (started.exitCode !== 0) throw new Error(started.output);
  } catch (error) {
    disconnect();
    throw error;
  } finally {
    for (const fd of holders) closeSync(fd);
    for (const path of paths) rmSync(path, { force: true });
  }
  return { stdin, stdout, errors: () => errors, disconnect };
}
