import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { bash, newMarker, processesWith, turns, useSteering } from '../../support/steered.js';
import { untilFile } from '../recovery/parts.js';

const scenario = useSteering('shared');

/** A goal that was paused in the middle of this command. */
async function pausedDuring(command: string) {
  const user = await scenario({ work: turns([bash(`touch begun; ${command}`)]) });
  await user.start('it is done');
  await user.eventually('the command', () => user.workspace.has('begun'));
  return { user, pausedAtMs: (await user.order('pause')).elapsedMs };
}

test('a command that runs on after a pause is cut at the time cap', async () => {
  const marker = newMarker();
  const { user, pausedAtMs } = await pausedDuring(`sleep ${marker}`);
  const capSeconds = Math.ceil(pausedAtMs / 1000) + 2;
  const id = (await user.order('amend', '--max-time', `${capSeconds}s`)).id;

  expect((await user.reach('time_cap')).elapsedMs).toBeGreaterThanOrEqual(capSeconds * 1000);
  expect(processesWith(marker)).toEqual([]);
  const workflow = (await user.stack.temporal()).workflow.getHandle(id);
  expect(await workflow.result()).toMatchObject({ state: 'time_cap' });
});

test('the time for which a command runs on after a pause is counted', async () => {
  const { user, pausedAtMs } = await pausedDuring(untilFile('go'));
  await sleep(500);
  user.workspace.write({ go: '' });
  expect((await user.reach('paused')).elapsedMs).toBeGreaterThanOrEqual(pausedAtMs + 500);
});
