import { expect, test } from '@jest/globals';
import { bash, gate, jsonOf, newMarker, processesWith, type Status, text, turns, useStack } from '../support/e2e.js';

const scenario = useStack('shared');

async function stubborn(...flags: string[]) {
  const marker = newMarker();
  const scene = await scenario({ work: turns([bash(`trap '' TERM; setsid sleep ${marker} & sleep ${marker}`)]) });
  const run = scene.goal('start', 'x', ...flags);
  const sleepers = () => processesWith(marker).filter(({ command }) => command.startsWith('sleep'));
  await scene.eventually('the command to run', () => sleepers().length === 2);
  return Object.assign(scene, { run, marker });
}

test('clear returns once a command that ignores SIGTERM is gone, and no request follows', async () => {
  const { goal, marker, model, run } = await stubborn('--wait');
  const requests = model.requests.length;

  const cleared = await goal('clear');

  expect(processesWith(marker)).toEqual([]);
  expect(cleared).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^Cleared goal/) });
  expect((await run).exitCode).toBe(6);
  for (const alias of ['stop', 'off', 'reset', 'none', 'cancel'])
    expect((await goal(alias)).stdout).toContain('had already ended: it was cleared');
  expect(model.requests).toHaveLength(requests);
});

test('clear hangs up on a request that is under way', async () => {
  const held = gate();
  const { start, goal, model, eventually } = await scenario({ work: held.hold(text('Late.')) });
  await start('x');
  const { signal } = await held.reached;

  expect(await jsonOf(goal('clear', '--json'))).toMatchObject({ state: 'cleared' });

  await eventually('the connection to close', () => signal.aborted);
  expect(model.requestsOf('work')).toHaveLength(1);
});

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
] as const)('%s under --wait clears the goal, and exits %i', async (signal, exitCode) => {
  const { run, marker, status, eventually } = await stubborn('--wait');
  // The command heeds signals only once it follows the goal.
  await eventually('the criteria', () => run.output.stdout.includes('C1'));

  run.child.kill(signal);

  expect(await run).toMatchObject({ exitCode });
  expect(processesWith(marker)).toEqual([]);
  expect(await status()).toMatchObject({ state: 'cleared' });
});

test('SIGINT under watch only stops watching', async () => {
  const { goal, eventually, status } = await stubborn();
  const watching = goal('watch');
  await eventually('the criteria', () => watching.output.stdout.includes('C1'));

  watching.child.kill('SIGINT');

  expect(await watching).toMatchObject({ exitCode: 130, stderr: expect.stringContaining('goes on') });
  expect(await status()).toMatchObject({ state: 'working' });
});

test('a new goal replaces the active one, says so, and starts once that has stopped', async () => {
  const { goal, model, marker, run, status } = await stubborn('--wait');
  const old = await status();
  model.script = {};

  const { stderr, stdout } = await goal('start', 'y', '--json');

  expect(processesWith(marker)).toEqual([]);
  expect(stderr).toContain(`Replaced goal ${old.id}`);
  expect(JSON.parse(stdout)).toMatchObject({ condition: 'y', replaced: old.id });
  expect((await run).exitCode).toBe(6);
  expect(await jsonOf<Status>(goal('status', old.id.slice(0, 6), '--json'))).toMatchObject({ state: 'replaced' });
});
