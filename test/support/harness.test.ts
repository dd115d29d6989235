import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { eventually, isAlive, newMarker, processesWith, Scenario, Stack } from './e2e.js';

test('a process that outlives its stack is killed and reported', async () => {
  const stack = new Stack();
  const marker = newMarker();
  const stray = spawn('sleep', [marker], { cwd: stack.root, argv0: `${stack.root}/sleep` });
  await eventually('the stray process', () => processesWith(marker).length === 1);
  await Promise.all([expect(stack.dispose()).rejects.toThrow(marker), once(stray, 'exit')]);
  expect([isAlive(stray.pid), existsSync(stack.root)]).toEqual([false, false]);
});

test('a rejection that the test did not take fails it', async () => {
  const stack = new Stack();
  const scenario = await Scenario.create(stack, { files: { 'src/a.txt': 'a' } });
  expect(scenario.workspace.git('ls-tree', '-r', '--name-only', 'main')).toBe('src/a.txt');
  await fetch(`${scenario.model.url}/v1/messages`, { method: 'POST', body: '{"messages": []}' });
  await expect(scenario.dispose()).rejects.toThrow('API key is required');
  await stack.dispose();
});
