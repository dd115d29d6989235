import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { KeepAwake } from '../../../activities/runtime/keep-awake.js';
import { type Goal, newGoal, type PublicSettings } from '../../../workflows/state/goal.js';
import { eventually, isAlive, linesOf } from '../../support/steered.js';
import { afterTest, newFolder, writeScript } from '../../worker/stack/scratch.js';

const LINGER_MS = 20;
const NAME = process.platform === 'darwin' ? 'caffeinate' : 'systemd-inhibit';

/** A machine whose PATH has only a folder of the workspace and, after it, a stand-in with this body. */
function machine(body?: string) {
  const [bin, workspace, problems] = [newFolder(), newFolder(), [] as string[]];
  writeScript(join(workspace, 'bin', NAME), `echo planted >> ${bin}/starts`);
  if (body) writeScript(join(bin, NAME), `echo $$ >> ${bin}/starts; ${body}`);
  const awake = new KeepAwake((problem) => problems.push(problem), { PATH: `${workspace}/bin:${bin}` }, LINGER_MS);
  afterTest(() => ['a', 'b'].forEach((id) => awake.forget(id)));
  const goal = (id: string, more: Partial<Goal> = {}) => ({
    ...newGoal(id, { workspace, everyMs: null } as PublicSettings, 0),
    ...more,
  });
  return { awake, goal, problems, starts: () => linesOf(join(bin, 'starts')).map(Number) };
}

test('one process serves all goals and the gap between two, until none runs', async () => {
  const { awake, goal, starts, problems } = machine('read -r line');
  awake.follow(goal('a'));
  awake.follow(goal('a', { stage: 'evaluate' }));
  awake.forget('a');
  awake.follow(goal('b', { sleep: { cause: 'wait', reason: '', wakeAt: 1 } }));
  awake.follow(goal('a', { blocked: 'No key.' }));
  const [holder] = await eventually('a holder', () => starts().length > 0 && starts());
  await sleep(LINGER_MS * 3);
  expect([starts(), isAlive(holder)]).toEqual([[holder], true]);

  awake.follow(goal('b', { paused: true }));
  await eventually('it to end', () => !isAlive(holder));
  awake.follow(goal('b'));
  await eventually('another holder', () => starts().length === 2);
  expect(problems).toEqual([]);
});

test.each([
  [undefined, 'is not on PATH', 0],
  ['exit 1', 'ended with exit 1', 1],
])('a program that is missing or refuses (%s) is tried once', async (body, problem, tries) => {
  const { awake, goal, starts, problems } = machine(body);
  awake.follow(goal('a'));
  await eventually('the problem', () => problems.length);
  awake.follow(goal('a', { stage: 'evaluate' }), goal('b'));
  await sleep(LINGER_MS * 3);
  expect(problems).toEqual([expect.stringContaining(problem)]);
  expect(starts()).toHaveLength(tries);
});
