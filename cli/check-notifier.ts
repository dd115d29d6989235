import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, parse, type SyntaxNode, type WordPart } from 'unbash';
import { notifierPlace } from '../activities/runtime/notify.js';
import type { Environment } from '../activities/util/environment.js';
import { isProgram } from '../activities/util/programs.js';
import { UserError } from '../activities/util/user-error.js';

/** Any other builtin may change what the commands after it mean, as `cd` and `export` do. */
const PLAIN_BUILTINS = ['echo', 'printf', 'true', ':'];

/**
 * Refuses a `--notify` line that is certain to call a program which is not there. It runs nothing of the line, and
 * passes whatever it cannot be sure of: `goal status` shows a notifier that fails later.
 */
export function checkNotifier(line: string, workspace: string, callerEnv: Environment = process.env): void {
  const place = notifierPlace(callerEnv, workspace);
  const { commands: statements, errors } = parse(line);
  if (errors?.length) return;
  for (const [index, { command: statement }] of statements.entries()) {
    let isPlain = statement.type !== 'AndOr';
    for (const command of certainToRun(statement)) {
      const name = command.type === 'Command' ? programOf(command, place.env.HOME) : undefined;
      if (name === undefined) isPlain = false;
      else if (name.includes('/')) {
        // An earlier statement may make the file.
        if (index === 0) assertRunnable(resolve(place.cwd, name));
      } else {
        // Only the shell itself knows its builtins.
        const { status, stdout } = spawnSync('/bin/sh', ['-c', 'command -v -- "$0"', name], place);
        if (status) throw notOnPath(name);
        isPlain &&= String(stdout).includes('/') || PLAIN_BUILTINS.includes(name);
      }
    }
    if (!isPlain) return;
  }
}

/** What follows `&&` may never run, and what comes before `||` has a fallback. */
function certainToRun(node: SyntaxNode): readonly SyntaxNode[] {
  if (node.type === 'Pipeline') return node.commands;
  if (node.type !== 'AndOr') return [node];
  return node.operators.includes('||') ? [] : node.commands.slice(0, 1).flatMap(certainToRun);
}

/** Undefined if it is known only when the line runs. */
function programOf({ name, prefix }: Command, home: string | undefined): string | undefined {
  const setsPath = prefix.some((word) => word.type === 'Assignment' && word.name === 'PATH');
  if (!name || setsPath || !(name.parts ?? []).every(isLiteral)) return undefined;
  if (!name.text.startsWith('~')) return name.value;
  return home && name.text.startsWith('~/') ? home + name.value.slice(1) : undefined;
}

function isLiteral(part: WordPart): boolean {
  if (part.type === 'DoubleQuoted') return part.parts.every(isLiteral);
  return part.type === 'Literal' || part.type === 'SingleQuoted';
}

function assertRunnable(path: string): void {
  if (isProgram(path)) return;
  const problem = existsSync(path)
    ? 'which is not an executable file. Name one, or make it so with `chmod +x`'
    : "which does not exist. A notifier starts in your home folder: give the program's full path";
  throw new UserError(`--notify runs ${path}, ${problem}.`);
}

function notOnPath(name: string): UserError {
  return new UserError(
    `--notify runs ${JSON.stringify(name)}, which /bin/sh does not find on your PATH. Install it, or give its full path. ` +
      "Your shell's aliases and functions do not count, nor do folders in the workspace.",
  );
}
