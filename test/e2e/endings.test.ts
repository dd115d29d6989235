import { expect, test } from '@jest/globals';
import {
  bash,
  edit,
  impossible,
  inOrder,
  newMarker,
  notMet,
  processesWith,
  text,
  turns,
  useStack,
} from '../support/e2e.js';

const scenario = useStack('shared');

const busywork = ({ turn }: { turn: number }) => turns([bash(`touch file-${turn}`)]);
const eventsIn = (stdout: string) =>
  stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

test('a failing test is fixed, and the goal is met in turn 2', async () => {
  const { goal, status, workspace, model } = await scenario({
    files: {
      'sum.mjs': 'export const sum = (a, b) => a - b;\n',
      'sum.test.mjs':
        "import assert from 'node:assert';\nimport { sum } from './sum.mjs';\nassert.equal(sum(2, 3), 5);\n",
    },
    work: turns([text('It all works.')], [edit('sum.mjs', 'a - b', 'a + b')]),
  });

  const followed = await goal('start', 'sum adds', '--check', 'node sum.test.mjs', '--wait');

  expect(followed.exitCode).toBe(0);
  expect(followed.stdout).toMatch(/Baseline +✗ node sum.test.mjs.*\nTurn 1 +not met.*\nTurn 2 +met/);
  expect(followed.stdout).toMatch(/Changed +modified sum.mjs \+1 -1/);
  expect(workspace.read('sum.mjs')).toContain('a + b');
  expect(model.requestsOf('work').find(({ turn }) => turn === 2)?.latest).toContain('node sum.test.mjs');
  expect(await status()).toMatchObject({
    state: 'met',
    condition: 'sum adds',
    workspace: workspace.path,
    turns: 2,
    elapsedMs: expect.any(Number),
    criteria: [{ id: 'C1', met: true }],
    caps: { turns: 25, timeMs: 12 * 3_600_000, costUsd: 50, stall: 4 },
    usage: { work: { requests: 3 }, costUsd: expect.any(Number) },
    pending: null,
    workerPid: expect.any(Number),
  });

  const watched = await goal('watch');
  expect(watched.stdout.match(/^(Baseline|Turn \d).*/gm)).toEqual(followed.stdout.match(/^(Baseline|Turn \d).*/gm));
  expect((await goal('logs')).stdout).toMatch(/AssertionError.*turn 2.*edit sum.mjs.*ended: met/s);
});

test.each([
  { state: 'turn_cap', exitCode: 5, args: ['x, or stop after 3 turns'], work: busywork },
  { state: 'stalled', exitCode: 4, args: ['x', '--stall-after', '3'], work: text('I give up.') },
])('$state comes at exactly its number', async ({ state, exitCode, args, work }) => {
  const verdict = notMet('the file', { sameMissing: state === 'stalled', progressed: state !== 'stalled' });
  const { goal, model } = await scenario({ work, verdict });

  const result = await goal('start', ...args, '--wait', '--json');

  const events = eventsIn(result.stdout);
  expect(events.filter(({ event }) => event === 'round').map(({ turn }) => turn)).toEqual([1, 2, 3]);
  expect(events.at(-1)).toMatchObject({ event: 'status', state, turns: 3, condition: 'x' });
  expect(model.requestsOf('work').at(-1)?.turn).toBe(3);
  expect(result.exitCode).toBe(exitCode);
});

test('a goal that is met on its last allowed turn is met', async () => {
  const { finish } = await scenario();

  expect(await finish('x', '--max-turns', '1')).toMatchObject({ state: 'met', turns: 1 });
});

test('the time cap cuts a running command', async () => {
  const marker = newMarker();
  const { start, goal, eventually, status } = await scenario({ work: turns([bash(`sleep ${marker}`)]) });
  await start('x');
  await eventually('the command to run', () => processesWith(marker).length > 0);

  // Set only now, so that no machine is too slow to reach the command in time.
  const timeMs = (await status()).elapsedMs + 1500;
  await goal('amend', '--max-time', `${timeMs}ms`);

  expect((await goal('watch')).exitCode).toBe(5);
  const ended = await status();
  expect(ended).toMatchObject({ state: 'time_cap', turns: 0 });
  expect(ended.elapsedMs).toBeGreaterThanOrEqual(timeMs);
  expect(processesWith(marker)).toEqual([]);
});

test('an obstacle that cannot be removed ends the goal as impossible', async () => {
  const { goal } = await scenario({
    work: busywork,
    verdict: inOrder(notMet('the upload'), impossible('The service has shut down.')),
  });

  const { exitCode, stdout } = await goal('start', 'x', '--wait');

  expect(stdout).toMatch(/Goal .* impossible\n.*Reason +The service has shut down/s);
  expect(exitCode).toBe(3);
});
