import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import {
  askUser,
  bash,
  httpError,
  inOrder,
  linesOf,
  newMarker,
  processesWith,
  turns,
  useSteering,
} from '../../support/steered.js';

const scenario = useSteering();

test('runs once for each need and once at the end, with the status on stdin', async () => {
  const outside = bash('true', { outside_sandbox: true });
  const user = await scenario({ work: inOrder(httpError(401), turns([outside, outside, askUser('Which?')])) });
  const file = join(user.elsewhere(), 'notices');
  const notices = () => linesOf(file).map((line) => JSON.parse(line));
  const notice = (number: number) => user.eventually(`notice ${number}`, () => notices().length >= number);
  const id = await user.start('it is done', '--notify', `test -z "$ANTHROPIC_API_KEY" && cat >> ${file}`);

  await notice(1);
  await user.order('resume');
  await notice(2);
  await user.killWorker();
  await user.order('amend', '--max-turns', '9');
  await user.order('say', 'Take care');
  await user.order('approve');
  await notice(3);
  await user.order('deny');
  await notice(4);
  await user.order('say', 'That one');
  await notice(5);
  expect(notices()).toMatchObject([
    { id, state: 'blocked' },
    { state: 'needs_approval', pending: { id: 'a1', command: 'true' } },
    { state: 'needs_approval', pending: { id: 'a2' } },
    { state: 'needs_answer', pending: { question: 'Which?' } },
    { state: 'met', turns: 1 },
  ]);
});

test('a failing notifier is logged, and changes nothing', async () => {
  const user = await scenario();
  await user.start('it is done', '--notify', 'exit 3');
  await user.reach('met');
  await user.eventually('the warning', () =>
    Object.values(user.stack.logs()).join().includes('notifier failed (exit 3)'),
  );
  expect(await user.status()).toMatchObject({ state: 'met' });
});

test('a hanging notifier holds nothing up, and ends with the worker', async () => {
  const marker = newMarker();
  const user = await scenario({ work: turns([askUser('Which?')]) });
  await user.start('--check', 'true', '--notify', `sleep ${marker}; true`);
  await user.reach('needs_answer');
  await user.order('say', 'That one');
  await user.reach('met');
  expect(processesWith(marker)).not.toEqual([]);
  await user.goal('down');
  await user.eventually('the notifiers to end', () => processesWith(marker).length === 0, 5000);
});
