import { expect, test } from '@jest/globals';
import { addAction, type ActionBody } from '../../../activities/store/actions.js';
import { call, gate, inOrder, met, notMet, type Steered, turns, useSteering } from '../../support/steered.js';

const scenario = useSteering('shared');

/** An action whose signal has not reached the workflow by the time that the evaluation is over. */
const actUnannounced = ({ stack, view }: Steered, action: ActionBody) =>
  addAction({ home: stack.home, path: stack.folderOf(view().id) }, action);

test('a higher cap holds if it comes during the last evaluation, and finds the goal ended once that is decided', async () => {
  const [first, second] = [gate(), gate()];
  const user = await scenario({ verdict: inOrder(first.hold(notMet('More')), second.hold(notMet('More'))) });
  await user.start('it is done', '--max-turns', '1');
  await first.reached;
  expect((await user.goal('say', 'Hurry')).stdout).toMatch(/only if it gets another turn/);
  await user.order('amend', '--max-turns', '2');
  first.release();

  await second.reached;
  // The last checkpoint of these files keeps the ending from being recorded for a while.
  user.workspace.write(Object.fromEntries(Array.from({ length: 6000 }, (_, n) => [`new/${n}`, `${n}`])));
  second.release();
  await user.eventually('the decision', () => user.journal('ended').length > 0);
  const [amended, said, paused] = await Promise.all([
    user.goal('amend', '--max-cost', '10'),
    user.goal('say', 'Wait'),
    user.goal('pause'),
  ]);

  expect(amended).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('has ended') });
  expect(said).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--max-turns') });
  expect(paused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('has ended') });
  expect(await user.status()).toMatchObject({ state: 'turn_cap', turns: 2, caps: { turns: 2 } });
  expect(user.requests().at(-1)?.text).toContain('Hurry');
});

test.concurrent('words that the workflow hears of late have the last turn judged again, and it is still met', async () => {
  const verdict = gate();
  const user = await scenario({ verdict: verdict.hold(met()) });
  await user.start('it is done', '--max-turns', '1');
  await verdict.reached;
  actUnannounced(user, { kind: 'say', text: 'Mind the colour' });
  verdict.release();

  expect(await user.reach(({ endedAt }) => endedAt)).toMatchObject({ state: 'met', turns: 1 });
  expect(user.requests('verdict').at(-1)?.text).toContain('Mind the colour');
});

test.concurrent('a loop hears the words that came as it was ending itself', async () => {
  const last = gate();
  const user = await scenario({ work: turns([last.hold(call('end_loop', { reason: 'Nothing is left.' }))]) });
  await user.loop('look for news', '--every', '1s');
  await last.reached;
  await user.order('say', 'One more thing');
  last.release();

  expect(await user.reach('finished')).toMatchObject({ turns: 2 });
  expect(user.requests().at(-1)?.text).toContain('One more thing');
});
