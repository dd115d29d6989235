import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INSTALL } from '../../activities/util/install.js';
import { pidOf } from '../../worker/stack/paths.js';
import { bash, gate, MAIN, newMarker, processesWith, text, turns, useStack } from '../support/e2e.js';

const scenario = useStack();

test('the reminder about reboots comes once, and bash completes commands, flags and ids', async () => {
  const user = await scenario({ work: gate().hold(text('Never.')) });
  expect((await user.goal('start', 'first')).stderr).toContain('After a reboot');
  expect((await user.goal('start', 'second')).stderr).not.toContain('After a reboot');
  const { id } = await user.status();

  const lines = [
    'goal st',
    'goal start x --max-t',
    `goal -C . status ${id.slice(0, 5)}`,
    'goal diff 1 sr',
    'goal start --agent c',
  ];
  const script = `goal() { "$NODE" "$MAIN" "$@"; }; eval "$(goal completion bash)"
    for line; do COMP_WORDS=($line); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _goal; echo "\${COMPREPLY[*]}"; done`;
  const env = { ...user.stack.env, NODE: process.execPath, MAIN };
  expect(execFileSync('bash', ['-c', script, 'bash', ...lines], { env, encoding: 'utf8' }).split('\n')).toEqual([
    'start status',
    '--max-turns --max-time --max-tokens --max-tmp',
    id,
    '',
    'claude',
    '',
  ]);
  await user.goal('clear');
});

test('a goal stops when the package is removed, and goes on if that was an upgrade', async () => {
  const marker = newMarker();
  const user = await scenario({ work: turns([bash(`sleep ${marker}`), bash('echo done')]) });
  const [installed, removed] = [join(user.stack.root, 'installed'), join(user.stack.root, 'removed')];
  mkdirSync(installed);
  for (const name of ['dist', 'package.json']) cpSync(join(INSTALL, name), join(installed, name), { recursive: true });
  symlinkSync(join(INSTALL, 'node_modules'), join(installed, 'node_modules'));
  await user.goal('down');
  execFileSync(process.execPath, [join(installed, 'dist/cli/main.js'), 'up'], { env: user.stack.env });
  await user.goal('start', 'it is done');
  await user.eventually('the command', () => processesWith(marker).length > 0);

  renameSync(installed, removed);
  await user.eventually(
    'all work to stop',
    () => !pidOf(user.stack.home, 'worker') && processesWith(marker).length === 0,
  );
  renameSync(removed, installed);
  expect(await user.until('met')).toMatchObject({ turns: 1 });
});
