import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { bash, jsonOf, newMarker, processesWith, type Status, turns, useStack } from '../support/e2e.js';

const scenario = useStack();

test('prune says what it would delete, and deletes only ended goals, only when told', async () => {
  const { goal, start, status, stack, workspace, model } = await scenario({ work: turns([bash('touch kept')]) });
  await goal('start', 'ends', '--wait');
  const ended = await status();
  model.script.work = turns([bash('sleep 600')]);
  const active = await start('goes on');

  expect(await goal('prune')).toMatchObject({
    stdout: expect.stringContaining(ended.id.slice(0, 6)),
    stderr: expect.stringMatching(/of 1 goal \(.* MB\).*Nothing was deleted/s),
  });
  expect(await jsonOf(goal('prune', '--yes', '--older-than', '1d', '--json'))).toMatchObject({ goals: [] });
  expect(await goal('prune', active.id, '--yes')).toMatchObject({ exitCode: 2 });
  expect(await jsonOf(goal('prune', '--yes', '--json'))).toMatchObject({ goals: [ended.id], deleted: true });

  expect(existsSync(stack.folderOf(ended.id))).toBe(false);
  expect(await jsonOf(goal('list', '--json'))).toMatchObject([{ id: active.id, state: 'working' }]);
  expect(workspace.has('kept')).toBe(true);
  expect(existsSync(join(stack.home, 'packages'))).toBe(true);

  await goal('clear');
  expect((await goal('prune', '--yes')).stderr).toContain('Deleted 1 goal, and the package caches.');
  expect(existsSync(join(stack.home, 'packages'))).toBe(false);
});

test('a goal whose state cannot be read hides no other, and prune ends and deletes it', async () => {
  const marker = newMarker();
  const other = await (await scenario()).start('sound');
  const { goal, start, stack, eventually } = await scenario({ work: turns([bash(`sleep ${marker}`)]) });
  const { id } = await start('damaged');
  await eventually('the command to run', () => processesWith(marker).length > 0);

  for (const damage of ['{"version":1,"go', '{}']) {
    writeFileSync(join(stack.folderOf(id), 'state.json'), damage);
    const { stdout, stderr } = await goal('list', '--json');
    expect(JSON.parse(stdout).map((listed: Status) => listed.id)).toContain(other.id);
    expect(stderr).toContain(`goal prune ${id}`);
  }
  expect(await goal('status')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('cannot be read') });

  await goal('prune', id, '--yes');

  await eventually('the command to go', () => processesWith(marker).length === 0);
  expect(await goal('list')).toMatchObject({ exitCode: 0, stderr: '' });
});

test('doctor passes a sound set-up, and gives each fault of another its fix', async () => {
  const { goal, goalWith } = await scenario({ model: { modelsApi: true } });

  const sound = await jsonOf<{ checks: { name: string; status: string }[] }>(goal('doctor', '--json'));
  const passed = sound.checks.filter(({ status }) => status === 'ok').map(({ name }) => name);
  expect(passed).toEqual(expect.arrayContaining(['Node', 'git', 'Config', 'Temporal', 'Sandbox', 'Model']));

  const env = { PATH: '/nowhere', ANTHROPIC_API_KEY: undefined, GOAL_MAX_TIME: '90' };
  const { exitCode, stdout } = await goalWith({ env }, 'doctor');
  expect(stdout).toMatch(/git +✗ .*Install it/);
  expect(stdout).toMatch(/Config +✗ GOAL_MAX_TIME .*Give a unit/);
  expect(stdout).toMatch(/Model +✗ No API key.*\n.*export ANTHROPIC_API_KEY/);
  expect(stdout).toMatch(/Reboot +! .*goal service install/);
  expect(exitCode).toBe(1);
});

test('doctor finds a sandbox in which ordinary work fails', async () => {
  const { goalWith, stack } = await scenario();
  const settings = join(stack.env.HOME, 'broken-gitconfig');
  writeFileSync(settings, '[user');

  const { stdout } = await goalWith({ env: { GIT_CONFIG_GLOBAL: settings } }, 'doctor');
  expect(stdout).toMatch(/Sandbox +✗ It fails at a commit: .*broken-gitconfig.*fix that file/);
});

test('the help of loop gives one default for the time cap', async () => {
  const { stdout } = await (await scenario()).goal('loop', '--help');
  expect(stdout.match(/\b(7 ?d|12h)/g)).toEqual(['7d']);
});

test('the help leads with start, status and clear, and fits 80 columns', async () => {
  const { stdout } = await (await scenario()).goal('--help');

  expect(stdout.match(/(?<=^ {2})\S+/gm)?.slice(0, 3)).toEqual(['start', 'status', 'clear']);
  expect(stdout).not.toMatch(/.{81}/);
});
