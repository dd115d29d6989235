import { expect, test } from '@jest/globals';
import { bash, eventually, inOrder, met, notMet, turns, useStack } from '../../support/e2e.js';
import { entriesOf, send, untilFile } from './parts.js';

const scenario = useStack();

// One test, because each half must wait out the same heartbeat timeout.
test("after a sleep the new attempt adopts the old one's command, and a dead worker's attempt stays dead", async () => {
  const { start, until, stack, workspace } = await scenario({
    work: turns([bash('touch first; sleep 600')], [bash(`echo once >> second; ${untilFile('go')}`)]),
    verdict: inOrder(notMet('The second step.'), met()),
  });
  const { id } = await start('it is done');
  const workflow = (await stack.temporal()).workflow.getHandle(id);
  const attempts = async () => (await workflow.describe()).raw.pendingActivities?.map(({ attempt }) => attempt);
  await eventually('the first command', () => workspace.has('first'));
  await send('SIGKILL', stack, 'worker');
  await eventually('the second command', () => workspace.has('second'));

  await send('SIGSTOP', stack, 'worker');
  try {
    await eventually('only a second attempt to be left', async () => String(await attempts()) === '2');
  } finally {
    await send('SIGCONT', stack, 'worker');
  }
  await eventually('it to start', async () => (await workflow.describe()).raw.pendingActivities?.[0]?.lastStartedTime);
  workspace.write({ go: '' });

  expect(await until('met', { id })).toMatchObject({ turns: 2, usage: { work: { requests: 4 } } });
  expect(workspace.read('second')).toBe('once\n');
  expect(entriesOf(stack, id, 'result').map(({ ran }) => ran?.exitCode)).toEqual([undefined, 0]);
});
