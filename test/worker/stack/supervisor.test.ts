import { renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { readCrashLoop } from '../../../worker/stack/keeper.js';
import { pidOf } from '../../../worker/stack/paths.js';
import { readPlan } from '../../../worker/stack/plan.js';
import { describeStack, stopStack } from '../../../worker/stack/stack.js';
import { eventually } from '../../support/eventually.js';
import { processesIn, processTree } from '../../support/processes.js';
import { Stack, type StackInfo } from '../../support/stack.js';

// The tests use one stack in turn. Each begins with `up`, which brings back whatever the last one left down.
const stack = new Stack({ ANTHROPIC_API_KEY: 'hush', DATABASE_URL: 'hush', NO_PROXY: 'kept' });
let racers: StackInfo[];
beforeAll(async () => {
  racers = await Promise.all([stack.up(), stack.up(), stack.up()]);
});
afterAll(() => stack.dispose());

function killAndAwaitNext(home, part) {
  const killed = pidOf(home, part);
  process.kill(killed, 'SIGKILL');
  return eventually(`a new ${part}`, () => ![undefined, killed].includes(pidOf(home, part)));
}

test('commands that race on a cold home start one stack', async () => {
  const [first, ...others] = racers;
  expect(others).toEqual([first, first]);
  await stack.up();
  expect(processesIn(stack.home)).toHaveLength(3);
});

test('the server is private, keeps goals for a year, can filter them, and has its web UI', async () => {
  const { address, uiUrl } = await stack.up();
  const { workflowService, connection } = await stack.temporal();
  const { config } = await workflowService.describeNamespace({ namespace: 'default' });
  const { customAttributes } = await connection.operatorService.listSearchAttributes({ namespace: 'default' });

  expect(address).toMatch(/^127\.0\.0\.1:/);
  expect(statSync(join(stack.home, 'stack/temporal.db')).mode & 0o777).toBe(0o600);
  expect(Number(config.workflowExecutionRetentionTtl.seconds)).toBe(365 * 24 * 3600);
  expect(Object.keys(customAttributes).sort()).toEqual(['GoalState', 'GoalWorkspace']);
  expect((await fetch(uiUrl)).status).toBe(200);
});

test("the starter's secrets do not reach the stack", async () => {
  await stack.up();
  const { env } = readPlan(stack.home);
  expect(env.NO_PROXY).toBe('kept');
  expect(Object.values(env)).not.toContain('hush');
});

test('a killed server comes back at its address, with its data', async () => {
  const { address, workerPid } = await stack.up();
  const client = await stack.temporal();
  const kept = await client.workflow.start('kept', { workflowId: 'kept', taskQueue: 'nobody' });
  await killAndAwaitNext(stack.home, 'server');
  expect(await stack.up()).toMatchObject({ address, workerPid });
  expect((await kept.describe()).status.name).toBe('RUNNING');
});

test('a killed supervisor is replaced by one that adopts the others, revives them, and takes no kill for a crash', async () => {
  const { serverPid, workerPid } = await stack.up();
  await killAndAwaitNext(stack.home, 'supervisor');
  await eventually('the adoption', () =>
    stack.logs()['supervisor.log'].includes(`Adopted the worker, pid ${workerPid}`),
  );
  expect(describeStack(stack.home)).toMatchObject({ serverPid, workerPid });

  // The adopted worker, and then as many of its own as would make a crash loop.
  for (let kills = 0; kills < 4; kills++) await killAndAwaitNext(stack.home, 'worker');
  expect(readCrashLoop(stack.home, 'worker')).toBeUndefined();
  expect(await stack.up()).toMatchObject({ serverPid });

  await killAndAwaitNext(stack.home, 'server');
  await stack.up();
  expect(processesIn(stack.home)).toHaveLength(3);
});

test('a server that outlived all else is adopted by the next command', async () => {
  const { supervisorPid, serverPid, workerPid } = await stack.up();
  process.kill(supervisorPid, 'SIGSTOP');
  for (const pid of [workerPid, supervisorPid]) process.kill(pid, 'SIGKILL');
  expect(await stack.up()).toMatchObject({ serverPid });
  expect(processesIn(stack.home)).toHaveLength(3);
});

test('a stack can be stopped even when it is suspended, and keeps its address', async () => {
  const { address, taskQueue, supervisorPid, serverPid, workerPid } = await stack.up();
  for (const pid of [supervisorPid, serverPid, workerPid]) process.kill(pid, 'SIGSTOP');
  expect(await stopStack(stack.home)).toBe(true);
  expect(processesIn(stack.home)).toEqual([]);
  expect(await stopStack(stack.home)).toBe(false);
  expect(await stack.up()).toMatchObject({ address, taskQueue });
});

test.each(['alive', 'killed'])('the stack ends when its home is deleted, with the supervisor %s', async (state) => {
  const { supervisorPid, serverPid, workerPid } = await stack.up();
  if (state === 'killed') process.kill(supervisorPid, 'SIGKILL');
  // Moved first, since the stack would write new files into a home that is half deleted.
  const bin = join(stack.root, `deleted-${state}`);
  renameSync(stack.home, bin);
  rmSync(bin, { recursive: true, maxRetries: 5 });
  await eventually('the stack to end', () => processTree([supervisorPid, serverPid, workerPid]).length === 0);
  // A supervisor that the worker has just launched finds no plan, and ends by itself.
  await eventually('any latecomer to end', () => processesIn(stack.root).length === 0);
  expect(processesIn(stack.root)).toEqual([]);
});
