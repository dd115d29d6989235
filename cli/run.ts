import { CommanderError } from 'commander';
import { errorCode } from '../activities/util/files.js';
import { FixableError, UserError } from '../activities/util/user-error.js';
import { EXIT, exitCodeAfter } from './exit-codes.js';
import { createProgram } from './program.js';
import { remark } from './views/terminal.js';
import { visible } from './views/visible.js';

// A reader that has gone away, as `head` does, must not touch the goal. Nor may it exit 0, which means met.
process.stdout.on('error', (error) =>
  process.exit(errorCode(error) === 'EPIPE' ? exitCodeAfter('SIGPIPE') : EXIT.fault),
);
process.stderr.on('error', () => undefined);

try {
  if (process.platform === 'win32')
    throw new UserError('goal runs on Linux and macOS. On Windows, run it inside WSL 2: `wsl --install`.');
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = explain(error);
}

function explain(error: unknown): number {
  // Commander has already said what was wrong.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  if (error instanceof UserError) {
    remark(`goal: ${error.message}`);
    if (error instanceof FixableError) process.stderr.write(`\n  ${visible(error.command)}\n\n`);
    return EXIT.usage;
  }
  const isSystemError = error instanceof Error && 'syscall' in error;
  remark(`goal: ${isSystemError ? error.message : String((error as Error).stack ?? error)}`);
  return EXIT.fault;
}
