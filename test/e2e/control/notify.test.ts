import { expect, test } from '@jest/globals';
import { askUser, bash, turns, useSteering } from '../../support/steered.js';

const scenario = useSteering('shared');

test('a failing notifier is logged, and changes nothing', async () => {
  const user = await scenario();
  await user.start('it is done', '--notify', 'exit 3');
  await user.reach('met');
  await user.eventually('the warning', () =>
    Object.values(user.stack.logs()).join().includes('notifier failed (exit 3)'),
  );
  expect(await user.status()).toMatchObject({ state: 'met', notifyFailure: { reason: 'exit 3' } });
});

test('status shows a failure until the next success, redacted even once the goal has ended', async () => {
  const user = await scenario({
    work: turns([askUser('Which?'), bash('true', { outside_sandbox: true })]),
    env: { CHAT_TOKEN: 'k3Jx9Qm2Lp8Zr4Tv' },
  });
  const notifier = `grep -q '"state":"needs_approval","c' || { seq 9999 >&2; echo "no $CHAT_TOKEN" >&2; exit 7; }`;
  await user.start('it is done', '--notify', notifier);
  await user.reach(({ notifyFailure }) => notifyFailure?.state === 'needs_answer');
  await user.order('say', 'That one');
  await user.reach(({ state, notifyFailure }) => state === 'needs_approval' && notifyFailure === null);
  await user.order('approve');

  const { notifyFailure } = await user.reach((now) => now.notifyFailure);
  expect(notifyFailure).toMatchObject({ state: 'met', reason: 'exit 7' });
  expect(notifyFailure?.stderr.length).toBeLessThanOrEqual(500);
  expect((await user.goal('status')).stdout).toMatch(
    /Notifier +It failed \(exit 7\).*> 9999\s+> no \[redacted CHAT_TOKEN/s,
  );
});

test('start refuses a notifier whose program is missing', async () => {
  const user = await scenario();
  expect(await user.goal('start', 'it is done', '--notify', 'cat | no-such-notifier')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/"no-such-notifier".*Install it/),
  });
  expect(user.model.requests).toEqual([]);
});
