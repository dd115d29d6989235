import { expect, test } from '@jest/globals';
import {
  askUser,
  bash,
  criteria,
  gate,
  inOrder,
  met,
  notMet,
  text,
  turns,
  unprovable,
  useSteering,
  wait,
} from '../../support/steered.js';

const scenario = useSteering('shared');
const UNTIL_GO = 'touch began; until test -e go; do sleep 0.05; done; touch finished';

test.concurrent('an answer reaches the model and the evaluator, and the clock stands until it comes', async () => {
  const user = await scenario({ work: turns([askUser('Which colour?'), bash('true')]) });
  await user.start('it is painted');
  const { elapsedMs } = await user.reach('needs_answer');
  expect(await user.status()).toMatchObject({ pending: { question: 'Which colour?' }, elapsedMs });
  await user.order('say', 'Ochre');
  expect(await user.reach('met')).toMatchObject({ turns: 1 });
  expect(user.requests()[1].results).toEqual([{ isError: false, text: '<user_message>\nOchre\n</user_message>' }]);
  expect(user.requests('verdict')[0].text).toMatch(/Which colour\?[^]*Ochre/);
});

test.concurrent("the user's words cut a wait short, and outlive compaction", async () => {
  const user = await scenario({
    model: { contextWindow: 60_000, modelsApi: true },
    work: ({ text: told }) => {
      if (told.includes('<earlier_work>')) return turns([bash('true')]);
      return told.includes('cut short') ? bash('seq 3000') : wait(3600);
    },
  });
  await user.start('it is painted');
  await user.reach('waiting');
  await user.order('say', 'Use ochre');
  await user.reach('met');
  expect(user.requests()[1].latest).toMatch(/cut short[^]*Use ochre/);
  expect(user.requests().at(-1)?.text).toMatch(/<earlier_work>[^]*Use ochre/);
});

test.concurrent('words that come as the model ends its turn are heard in that turn', async () => {
  const last = gate();
  const user = await scenario({ work: turns([bash('true'), last.hold(text('Done.')), bash('touch heard')]) });
  await user.start('it is done');
  await last.reached;
  await user.order('say', 'One more thing');
  last.release();
  expect(await user.reach('met')).toMatchObject({ turns: 1 });
  expect([user.requests()[2].latest, user.workspace.has('heard')]).toEqual([expect.stringContaining('One more'), true]);
});

test.concurrent('pause lets the running command finish, and starts nothing until resume', async () => {
  const user = await scenario({ work: turns([bash(UNTIL_GO)]) });
  await user.start('it is done');
  await user.eventually('the command', () => user.workspace.has('began'));
  expect((await user.goal('pause')).stdout).toContain('will pause once');
  user.workspace.write({ go: '' });
  await user.reach('paused');
  expect([user.workspace.has('finished'), user.requests().length]).toEqual([true, 1]);
  await user.order('resume');
  expect(await user.reach('met')).toMatchObject({ turns: 1 });
});

test.concurrent('an amended condition gets new criteria and a fresh stall count, and voids a verdict under way', async () => {
  const third = gate();
  const stuck = notMet('The door', { sameMissing: true, progressed: false });
  const user = await scenario({
    criteria: inOrder(criteria(['It is red.']), criteria(['It is blue.'])),
    verdict: inOrder(stuck, stuck, third.hold(met()), stuck, met()),
  });
  await user.start('it is red', '--stall-after', '3');
  await third.reached;
  expect(user.view().strikes).toBe(2);
  expect(await user.order('amend', '--condition', 'it is blue')).toMatchObject({ strikes: 0 });
  third.release();
  expect(await user.reach('met')).toMatchObject({ turns: 4, criteria: [{ text: 'It is blue.' }] });
  expect(user.requests().at(-1)?.text).toMatch(/amended the goal[^]*C1: It is blue/);
  expect((await user.goal('report')).stdout).toMatch(/amended.*it is blue/);
});

test.concurrent('a higher cap answers the question that it mends', async () => {
  const user = await scenario({ criteria: inOrder(unprovable('It needs two days.'), criteria(['It stayed up.'])) });
  await user.start('it stays up for two days');
  await user.reach('needs_answer');
  await user.order('amend', '--max-time', '3d');
  expect(await user.reach('met')).toMatchObject({ criteria: [{ text: 'It stayed up.' }] });
});

test.concurrent.each([
  ['--max-turns', '1', 'turn_cap'],
  ['--max-cost', '0.0001', 'cost_cap'],
])('%s lowered to %s ends even a waiting goal at once', async (flag, value, state) => {
  const user = await scenario({ work: turns([], [wait(3600)]), verdict: notMet('More') });
  await user.start('it is done');
  await user.reach('waiting');
  await user.order('amend', flag, value);
  await user.reach(state);
  expect(user.requests()).toHaveLength(2);
});
