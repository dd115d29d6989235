import { rmSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { stackPath } from '../../../worker/stack/paths.js';
import { bash, eventually, newMarker, processesWith, type Scenario, turns, useStack, wait } from '../../support/e2e.js';
import { folderOf, powerOff, send } from './parts.js';

const scenario = useStack();

const HOLDS = { working: bash('sleep 600'), waiting: wait(600, { until: 'test -e go' }) };

test.each(['terminate', 'cancel'] as const)("Temporal's %s ends a working and a waiting goal", async (order) => {
  const goals = await Promise.all([goalThatIs('working'), goalThatIs('waiting')]);
  const { workflow } = await goals[0].stack.temporal();
  for (const { id } of goals) await workflow.getHandle(id)[order]();
  await Promise.all(goals.map(expectSweptAndResumable));
});

test('actions that come while no worker is alive are carried out by the next', async () => {
  const [terminated, cancelled] = await Promise.all([goalThatIs('working'), goalThatIs('waiting')]);
  const { stack } = terminated;
  const { workflow } = await stack.temporal();
  await powerOff(stack, ['supervisor', 'worker']);

  await workflow.getHandle(terminated.id).terminate();
  await workflow.getHandle(cancelled.id).cancel();

  expect(await terminated.status()).toMatchObject({ state: 'cleared', workerPid: null });
  // Looking changes nothing: the next worker stores the ending.
  expect(folderOf(stack, terminated.id).readPublished()?.endedAt).toBeNull();
  await stack.up();
  await Promise.all([terminated, cancelled].map(expectSweptAndResumable));
});

test("goals end in good order when Temporal's database is deleted under the worker", async () => {
  const goals = await Promise.all([goalThatIs('working'), goalThatIs('waiting')]);
  const { stack } = goals[0];
  await send('SIGSTOP', stack, 'server');
  rmSync(stackPath(stack.home, 'temporal.db'));
  await send('SIGKILL', stack, 'server');
  await Promise.all(goals.map(expectSweptAndResumable));
});

/** It has a process in the background. */
async function goalThatIs(state: keyof typeof HOLDS) {
  const marker = newMarker();
  const user = await scenario({ work: turns([bash(`sleep ${marker} >/dev/null 2>&1 &`), HOLDS[state], bash('true')]) });
  const { id } = await user.start('it is done');
  await eventually('the second call', () => user.model.requests.length === 3 && isInCall(user, id));
  await user.until(state);
  expect(processesWith(marker)).not.toEqual([]);
  return Object.assign(user, { id, marker });
}

function isInCall({ stack }: Scenario, id: string): boolean {
  return stack.journalOf(id).filter(({ type }) => type === 'call').length === 2;
}

async function expectSweptAndResumable(user: Awaited<ReturnType<typeof goalThatIs>>): Promise<void> {
  const { id, marker, stack, workspace, model, goal, until } = user;
  const folder = folderOf(stack, id);
  await user.eventually('the ending', () => folder.readPublished()?.endedAt);
  expect(folder.readPublished()?.ending?.state).toBe('cleared');
  expect([processesWith(marker), folder.readCaller(), model.requests.length]).toEqual([[], undefined, 3]);

  workspace.write({ go: '' });
  expect(await goal('resume')).toMatchObject({ exitCode: 0 });
  expect(await until('met')).toMatchObject({ turns: 1, usage: { work: { requests: 4 } } });
}
