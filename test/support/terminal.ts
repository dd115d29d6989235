import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { MAIN } from './command.js';
import type { Scenario } from './scenario.js';

/** Runs a shell line on a terminal of 80 columns, which util-linux's `script` provides. `goal` is the built command. */
export function inTerminal({ stack, workspace, env, eventually }: Scenario, line: string) {
  const command = `stty cols 80 rows 40; ${line.replace(/^goal/, 'exec "$NODE" "$MAIN"')}`;
  const child = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null'], {
    cwd: workspace.path,
    env: { ...stack.env, ...env, TERM: 'xterm', NODE: process.execPath, MAIN },
  });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (chunk) => (output += chunk));
  const text = () => stripVTControlCharacters(output).replaceAll('\r', '');
  return {
    text,
    exitCode: once(child, 'close').then(([code]) => code),
    shows: (wanted: string) => eventually(`the terminal to show ${wanted}`, () => text().includes(wanted)),
    type: (keys: string) => child.stdin.write(keys),
    close: () => child.kill('SIGKILL'),
  };
}
