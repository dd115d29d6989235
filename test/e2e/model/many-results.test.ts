import { expect, test } from '@jest/globals';
import { runToEnd } from '../../support/bills.js';
import { bash, inOrder, read, text, together, useStack } from '../../support/e2e.js';

const scenario = useStack('shared');

const files = { 'large.txt': 'a line of ordinary output, of the usual length\n'.repeat(600) };
const flood = together(...Array.from({ length: 499 }, () => read('large.txt')), bash('seq 3000; touch last'));
const script = () => ({ files, work: inOrder(flood, bash('true'), text('Done.')) });

test('a first reply with 500 long results has all its calls made, and the later results cut', async () => {
  const user = await scenario(script());
  expect(await runToEnd(user, 'it is done')).toMatchObject({ state: 'met', turns: 1 });

  const { results, latest } = user.model.requestsOf('work')[1];
  expect(results).toHaveLength(500);
  expect(results[0].text.length).toBeGreaterThan(10_000);
  expect(results[499].text).toMatch(/^1\n.*too long together.*3000\n\[exit code 0\]$/s);
  expect(latest.length).toBeLessThan(400_000);
  expect(user.workspace.has('last')).toBe(true);
});

test('where the budget cannot pay for even those, the work goes on in a fresh conversation', async () => {
  const user = await scenario(script());
  expect(await runToEnd(user, 'it is done', '--max-cost', '1.5')).toMatchObject({ state: 'met', turns: 1 });

  const fresh = user.model.requestsOf('work')[1];
  expect(fresh.body.messages).toHaveLength(1);
  expect(fresh.text).toMatch(/grew too long and was dropped.*keep output short/);
});
