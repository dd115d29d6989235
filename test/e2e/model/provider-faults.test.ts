import { expect, test } from '@jest/globals';
import { billedUsd, resumeToEnd, runToEnd } from '../../support/bills.js';
import { bash, broken, httpError, inOrder, met, stopWith, text, useStack } from '../../support/e2e.js';

const scenario = useStack('shared');

test('overload and broken streams are waited out, run nothing, and are charged', async () => {
  const [lost, step] = [bash('touch never'), bash('true')];
  const user = await scenario({
    work: inOrder(
      httpError(529),
      step,
      broken('drop', lost),
      step,
      broken('end', lost),
      step,
      broken('error', lost),
      text('Done.'),
    ),
  });
  const { state, usage } = await runToEnd(user, 'it is done');

  expect(state).toBe('met');
  expect(user.workspace.has('never')).toBe(false);
  expect(usage.work.requests).toBe(7);
  expect(usage.costUsd).toBeCloseTo(billedUsd(user.model.bills), 2);
});

test('a long retry-after shows as waiting, with the cause; pause and resume cut it short', async () => {
  const limited = httpError(429, { headers: { 'retry-after': '7200' } });
  const user = await scenario({ work: inOrder(limited, bash('true'), text('Done.')) });
  await user.start('it is done');
  await user.until('waiting');
  expect((await user.goal('status')).stdout).toMatch(/rate limit \(429\)/);
  expect(user.model.requestsOf('work')).toHaveLength(1);

  await user.goal('pause');
  expect(await resumeToEnd(user)).toMatchObject({ state: 'met', turns: 1 });
});

test('a spend limit is waited for if it ends within the time cap, in work, evaluation and audit', async () => {
  const limitedFor = (ms: number) => () => {
    const [day, time] = new Date(Date.now() + ms).toISOString().split(/[T.]/);
    const message = `You have reached your specified API usage limits. You will regain access on ${day} at ${time} UTC.`;
    return httpError(400, { message });
  };
  const user = await scenario({
    work: inOrder(limitedFor(20 * 3_600_000), bash('true'), text('Done.')),
    verdict: inOrder(limitedFor(20 * 3_600_000), met()),
    audit: inOrder(limitedFor(-1000), met()),
  });
  expect(await user.finish('it is done')).toMatchObject({
    state: 'blocked',
    reason: expect.stringMatching(/Access returns at [\d-]+ [\d:]+ UTC, and the time cap/),
  });

  await user.goal('resume', '--max-time', '1d');
  await user.until('waiting');
  expect((await user.goal('status')).stdout).toMatch(
    /spend limit.* UTC; next try in (19h|20h).*goal resume \w+ +retry now/s,
  );

  await user.goal('resume');
  await user.until(({ waiting }) => JSON.stringify(waiting).includes('was to return'));
  expect(user.model.requestsOf('audit')).toHaveLength(1);
  expect(await resumeToEnd(user)).toMatchObject({ state: 'met', turns: 1, audited: true });
});

test('a bad key, no credit, a missing model and a refusal each block with the fix, which resume takes up', async () => {
  const env = { ANTHROPIC_API_KEY: 'sk-ant-another-0123456789' };
  const later = inOrder(
    httpError(400, { message: 'Your credit balance is too low to access the Anthropic API.' }),
    httpError(404, { message: 'model: claude-opus-5-6' }),
    stopWith('refusal', bash('touch never')),
    bash('true'),
    text('Done.'),
  );
  const user = await scenario({ work: ({ key }) => (key === env.ANTHROPIC_API_KEY ? later : httpError(401)) });
  const blocked = (reason) => ({ state: 'blocked', reason: expect.stringMatching(reason) });

  expect(await runToEnd(user, 'it is done')).toMatchObject(blocked(/ANTHROPIC_API_KEY/));
  expect(await resumeToEnd(user, [], env)).toMatchObject(blocked(/Add credit/));
  expect(await resumeToEnd(user, [], env)).toMatchObject(blocked(/resume --model/));
  expect(await resumeToEnd(user, ['--model', 'claude-sonnet-5-6'], env)).toMatchObject(blocked(/declined/));
  expect(await resumeToEnd(user, [], env)).toMatchObject({ state: 'met', turns: 1 });
  expect(user.model.requestsOf('work').at(-1)?.body.model).toBe('claude-sonnet-5-6');
  expect(user.workspace.has('never')).toBe(false);
});

test('rejected thinking blocks are dropped for good, and the work goes on', async () => {
  const rejection = httpError(400, { message: 'messages.1.content.0: The block is bound to a different conversation' });
  const user = await scenario({ work: inOrder(bash('true'), rejection, bash('true'), text('Done.')) });
  expect(await runToEnd(user, 'it is done')).toMatchObject({ state: 'met' });
  const thoughts = user.model
    .requestsOf('work')
    .map(({ body }) => JSON.stringify(body).split('"signature"').length - 1);
  expect(thoughts).toEqual([0, 1, 0, 1]);
});
