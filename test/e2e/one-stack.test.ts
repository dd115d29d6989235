import { once } from 'node:events';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { tryLock } from '../../activities/util/lock.js';
import { recordUse } from '../../worker/stack/idle.js';
import { lockPath, stackPath } from '../../worker/stack/paths.js';
import { bash, gate, jsonOf, processesIn, type Status, text, turns, useStack, wait } from '../support/e2e.js';

const scenario = useStack();

test('two starts at once, on a cold machine and in one workspace, leave one stack and one active goal', async () => {
  const { start, goal, stack } = await scenario({ work: gate().hold(text('Never.')) });

  const [first, second] = await Promise.all([start('one'), start('two')]);

  const goals = await jsonOf<Status[]>(goal('list', '--json'));
  expect(goals.map(({ state }) => state)).toEqual(['working', 'replaced']);
  expect(first.workerPid).toBe(second.workerPid);
  const commands = processesIn(stack.root).map(({ command }) => command);
  for (const part of ['start-dev', 'supervisor-main.js', 'worker/main.js'])
    expect(commands.filter((command) => command.includes(part))).toHaveLength(1);
});

test('two goals on one worker each have the key and the PATH of their own shell', async () => {
  const run = async (name: string) => {
    const { workspace, stack, goalWith, model, status } = await scenario({
      files: { 'bin/who': `#!/bin/sh\necho ${name}\n` },
      work: turns([bash('who > answer')]),
    });
    const PATH = [join(workspace.path, 'bin'), stack.env.PATH].join(delimiter);
    await goalWith({ env: { PATH, ANTHROPIC_API_KEY: `sk-ant-${name}-key` } }, 'start', 'x', '--wait');
    expect(workspace.read('answer')).toBe(`${name}\n`);
    expect(new Set(model.requests.map(({ key }) => key))).toEqual(new Set([`sk-ant-${name}-key`]));
    return (await status()).workerPid;
  };

  const [left, right] = await Promise.all([run('left'), run('right')]);

  expect(left).toBe(right);
});

test('a stack that started by itself stops after an idle hour, and only a command that needs it brings it back', async () => {
  const { start, goal, stack, eventually } = await scenario({ work: gate().hold(text('Never.')) });
  const lastUse = stackPath(stack.home, 'last-use');
  const passAnHour = () => recordUse(stack.home, Date.now() - 3_601_000);
  const { id, workerPid } = await start('x');

  passAnHour();
  await eventually('the goal to count as use', () => Date.now() - statSync(lastUse).mtimeMs < 60_000);
  expect(await jsonOf(goal('clear', '--json'))).toMatchObject({ state: 'cleared', workerPid });

  await eventually('the stack to stop', () => {
    passAnHour();
    return processesIn(stack.root).length === 0;
  });
  expect(stack.logs()['supervisor.log']).toContain('has not been needed for an hour');
  for (const { exitCode, stdout, stderr } of await Promise.all([goal('status'), goal('list'), goal('logs')])) {
    expect(exitCode).toBe(0);
    expect(stdout + stderr).not.toMatch(/worker|goal up/i);
  }
  expect((await goal('prune', id, '--yes')).stderr).toContain('when the worker next starts');
  expect(processesIn(stack.root)).toEqual([]);

  const { url } = await jsonOf<{ url: string }>(goal('ui', '--json'));
  expect((await fetch(url)).status).toBe(200);
  expect(Date.now() - statSync(lastUse).mtimeMs).toBeLessThan(600_000);
  await eventually('the history to be deleted', () => readdirSync(join(stack.home, 'pruned')).length === 0);

  // A supervisor that has decided to stop holds this lock while its stack still looks ready.
  const unlock = await eventually('the lock', () => tryLock(lockPath(stack.home, 'control')));
  const up = goal('up');
  await Promise.race([once(up.child.stderr, 'data'), up]);
  unlock();
  expect(await up).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('Waiting for another process') });
  expect(existsSync(lastUse)).toBe(false);
}, 120_000);

test('with the stack down, status and clear still work, and resume brings back every running goal', async () => {
  const held = gate();
  const busy = await scenario({
    work: turns([bash('echo once >> log'), wait(2), held.hold(bash('echo after >> log'))]),
  });
  const resumed = await scenario({ work: turns([wait(600)]) });
  const cleared = await scenario({ work: turns([wait(600)]) });
  await Promise.all([busy, resumed, cleared].map(({ start }) => start('x')));
  await busy.eventually('the wait', () => busy.model.requestsOf('work').length > 1);
  await cleared.until('waiting');

  await busy.goal('down');

  expect(await busy.status()).toMatchObject({ endedAt: null, workerPid: null });
  expect((await busy.goal()).stdout).toMatch(/No worker is alive.*Next +goal up/s);
  expect(processesIn(busy.stack.root)).toEqual([]);

  await cleared.goal('clear');
  const { stdout } = await cleared.goal('logs', '--tail', '2');
  expect(stdout).toMatch(/^\S+ the user cleared it\n\S+ ended: cleared.*\n$/);

  held.release();
  expect(await resumed.goal('resume')).toMatchObject({ exitCode: 0 });
  expect(await resumed.status()).toMatchObject({ endedAt: null, workerPid: expect.any(Number) });

  expect((await busy.goal('watch')).exitCode).toBe(0);
  expect(busy.workspace.read('log')).toBe('once\nafter\n');
}, 120_000);
