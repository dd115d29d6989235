import { rmSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { readCrashLoop } from '../../../worker/stack/keeper.js';
import { pidOf } from '../../../worker/stack/paths.js';
import { describeStack, stopStack } from '../../../worker/stack/stack.js';
import { eventually } from '../../support/eventually.js';
import { isAlive, processesIn } from '../../support/processes.js';
import { newStack } from './scratch.js';

function killAndAwaitNext(home, part) {
  const killed = pidOf(home, part);
  process.kill(killed, 'SIGKILL');
  return eventually(`a new ${part}`, () => ![undefined, killed].includes(pidOf(home, part)));
}

test('a killed worker comes back, and is not taken for a crashing one', async () => {
  const stack = newStack();
  const { serverPid } = await stack.up();
  for (let kills = 0; kills < 4; kills++) await killAndAwaitNext(stack.home, 'worker');
  expect(readCrashLoop(stack.home, 'worker')).toBeUndefined();
  expect(await stack.up()).toMatchObject({ serverPid });
});

test('a killed server comes back at its address, with its data', async () => {
  const stack = newStack();
  const { address, workerPid } = await stack.up();
  const client = await stack.temporal();
  const kept = await client.workflow.start('kept', { workflowId: 'kept', taskQueue: 'nobody' });
  await killAndAwaitNext(stack.home, 'server');
  expect(await stack.up()).toMatchObject({ address, workerPid });
  expect((await kept.describe()).status.name).toBe('RUNNING');
});

test('a killed supervisor is replaced by one that adopts the others, and keeps them alive', async () => {
  const stack = newStack();
  const { serverPid, workerPid } = await stack.up();
  await killAndAwaitNext(stack.home, 'supervisor');
  await eventually('the adoption', () => stack.logs()['supervisor.log'].includes('Adopted the worker'));
  expect(describeStack(stack.home)).toMatchObject({ serverPid, workerPid });

  await killAndAwaitNext(stack.home, 'worker');
  await killAndAwaitNext(stack.home, 'server');
  await stack.up();
  expect(processesIn(stack.home)).toHaveLength(3);
});

test('a server that outlived all else is adopted by the next command', async () => {
  const stack = newStack();
  const { supervisorPid, serverPid, workerPid } = await stack.up();
  process.kill(supervisorPid, 'SIGSTOP');
  for (const pid of [workerPid, supervisorPid]) process.kill(pid, 'SIGKILL');
  expect(await stack.up()).toMatchObject({ serverPid });
  expect(processesIn(stack.home)).toHaveLength(3);
});

test('a suspended stack can be stopped', async () => {
  const stack = newStack();
  const { supervisorPid, serverPid, workerPid } = await stack.up();
  for (const pid of [supervisorPid, serverPid, workerPid]) process.kill(pid, 'SIGSTOP');
  await stopStack(stack.home);
  expect(processesIn(stack.home)).toEqual([]);
});

test.each(['alive', 'killed'])('the stack ends when its home is deleted, with the supervisor %s', async (state) => {
  const stack = newStack();
  const { supervisorPid, serverPid, workerPid } = await stack.up();
  if (state === 'killed') process.kill(supervisorPid, 'SIGKILL');
  rmSync(stack.home, { recursive: true, maxRetries: 5 });
  await eventually('the stack to end', () => ![supervisorPid, serverPid, workerPid].some(isAlive));
  expect(processesIn(stack.root)).toEqual([]);
});
