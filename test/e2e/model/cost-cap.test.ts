import { expect, test } from '@jest/globals';
import { billedTokens, billedUsd, resumeToEnd, runToEnd } from '../../support/bills.js';
import { bash, call, inOrder, notMet, read, thinkFor, useStack } from '../../support/e2e.js';

const scenario = useStack('shared');

const files = { 'large.txt': 'a line of ordinary output, of the usual length\n'.repeat(600) };
const smallStep = thinkFor(400, call('read', { path: 'large.txt', limit: 30 }));
const withoutCache = (body) =>
  JSON.parse(JSON.stringify(body, (key, value) => (key === 'cache_control' ? undefined : value)));

test.each([
  ['small steps', { work: smallStep }, []],
  ['large outputs', { work: read('large.txt') }, []],
  ['long thinking', { work: thinkFor(14_000, bash('true')) }, []],
  ['a server without caching', { work: smallStep, model: { rewrite: withoutCache } }, []],
  ['a dear evaluator', { work: smallStep }, ['--evaluator-model', 'claude-opus-5-6']],
])('a $1 cap is kept, mostly used, and pays for a last verdict: %s', async (_, script, flags) => {
  const user = await scenario({ files, verdict: notMet('more'), ...script });
  const { state, usage } = await runToEnd(user, 'it is done', '--max-cost', '$1', ...flags);

  const billed = billedUsd(user.model.bills);
  expect(state).toBe('cost_cap');
  expect(billed).toBeLessThanOrEqual(1);
  expect(billed).toBeGreaterThanOrEqual(0.7);
  expect(usage.costUsd).toBeCloseTo(billed, 9);
  expect(user.model.bills.at(-1)?.kind).toBe('verdict');
});

test('the cap is kept where a gateway adds a long prompt of its own to every conversation', async () => {
  const added = { type: 'text', text: 'A rule of the house. '.repeat(20_000) };
  const rewrite = (body) => ({ ...withoutCache(body), system: [added, ...withoutCache(body).system] });
  const user = await scenario({ work: bash('true'), verdict: notMet('more'), model: { rewrite } });
  expect(await runToEnd(user, 'it is done', '--max-cost', '1.2')).toMatchObject({ state: 'cost_cap', turns: 1 });
  expect(billedUsd(user.model.bills)).toBeLessThanOrEqual(1.2);
});

test("the last verdict's prompt is cut to fit what was held back for it", async () => {
  const work = inOrder(
    bash('for n in $(seq 20); do seq -f "line %g of $n" 500 > $n.txt; done'),
    thinkFor(900, bash('true')),
  );
  const user = await scenario({ work, verdict: notMet('more') });
  const status = await runToEnd(user, 'it is done', '--max-cost', '0.5', '--evaluator-model', 'claude-opus-5-6');
  expect(status).toMatchObject({ state: 'cost_cap', turns: 1 });
  expect(billedUsd(user.model.bills)).toBeLessThanOrEqual(0.5);
});

test('a resume is refused, naming each flag, until the caps leave room; the counters then go on', async () => {
  const user = await scenario({ work: thinkFor(4000, bash('true')), verdict: notMet('more') });
  const first = await runToEnd(user, 'it is done', '--max-cost', '0.2', '--max-turns', '1');

  const refused = await user.goal('resume');
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/--max-turns\s+and\s+--max-cost/) });
  const halfRaised = await user.goal('resume', '--max-turns', '5');
  expect(halfRaised).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/higher\s+--max-cost/) });

  user.model.script = {};
  const last = await resumeToEnd(user, ['--max-turns', '5', '--max-cost', '1']);
  expect(last).toMatchObject({ state: 'met', turns: 2, caps: { turns: 5, costUsd: 1 } });
  expect(last.usage.costUsd).toBeGreaterThan(first.usage.costUsd);
  expect(last.usage.costUsd).toBeCloseTo(billedUsd(user.model.bills), 9);
});

test('a model with no known price needs --max-tokens, which is then kept', async () => {
  const user = await scenario({ files, work: smallStep, verdict: notMet('more') });
  const refused = await user.goal('start', 'it is done', '--model', 'local-coder');
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--max-tokens') });

  const { state, usage } = await runToEnd(user, 'it is done', '--model', 'local-coder', '--max-tokens', '100k');
  expect(state).toBe('cost_cap');
  expect(billedTokens(user.model.bills)).toBeLessThanOrEqual(100_000);
  expect(billedTokens(user.model.bills)).toBeGreaterThan(70_000);
  expect(usage.work.costUsd).toBeGreaterThan(0);
  expect((await user.goal('resume')).stderr).toMatch(/higher\s+--max-tokens/);
});
