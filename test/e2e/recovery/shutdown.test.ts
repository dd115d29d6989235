import { expect, test } from '@jest/globals';
import { bash, eventually, isAlive, newMarker, processesWith, turns, useStack } from '../../support/e2e.js';
import { entriesOf, send, untilFile } from './parts.js';

const scenario = useStack();

test('SIGTERM lets a short command finish, kills a long one, and both goals go on', async () => {
  const marker = newMarker();
  const short = await scenario({ work: turns([bash(`touch begun; ${untilFile('go')}`)]) });
  const long = await scenario({ work: turns([bash(`touch begun; sleep ${marker}`), bash('true')]) });
  const { stack } = short;
  const [shortGoal, longGoal] = await Promise.all([short.start('it is done'), long.start('it is done')]);
  await eventually('both commands', () => short.workspace.has('begun') && long.workspace.has('begun'));

  const worker = await send('SIGTERM', stack, 'worker');
  await eventually('the worker to heed it', () => Object.values(stack.logs()).join().includes('Worker stopping'));
  short.workspace.write({ go: '' });
  await eventually('the worker to end', () => !isAlive(worker));

  expect(processesWith(marker)).toEqual([]);
  await Promise.all([short.until('met'), long.until('met')]);
  expect(entriesOf(stack, shortGoal.id, 'result')).toMatchObject([{ ran: { exitCode: 0 } }]);
  expect(entriesOf(stack, longGoal.id, 'result')[0]?.content[0]?.text).toContain('its outcome is unknown');
  expect(entriesOf(stack, shortGoal.id, 'failure')).toEqual([]);
});
