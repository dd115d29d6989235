import { expect, test } from '@jest/globals';
import { runToEnd } from '../../support/bills.js';
import {
  bash,
  inOrder,
  nothing,
  notMet,
  met,
  read,
  stopWith,
  text,
  thinkFor,
  turns,
  useStack,
} from '../../support/e2e.js';

const scenario = useStack('shared');

test('only tool_use runs a call, and each other stop reason leads to a request that the API accepts', async () => {
  const never = bash('touch never');
  const user = await scenario({
    work: inOrder(
      thinkFor(127_998, never),
      stopWith('max_tokens', text('A long')),
      stopWith('pause_turn', text('One moment.')),
      stopWith('schema_enforcement_failed', never),
      stopWith('from_the_future', never),
      bash('true'),
      nothing(),
      bash('true'),
      stopWith('stop_sequence', text('Done.')),
    ),
    verdict: inOrder(notMet('more'), met()),
  });
  expect(await runToEnd(user, 'it is done')).toMatchObject({ state: 'met', turns: 2 });

  const [first, afterCutCall, afterCutText, afterPause] = user.model.requestsOf('work');
  expect([first?.body.max_tokens, afterCutCall?.body.max_tokens]).toEqual([128_000, 128_000]);
  expect(afterCutCall?.latest).toContain('none of its calls was run');
  expect(afterCutText?.latest).toContain('Go on from where it stopped');
  expect(afterPause?.body.messages.at(-1)?.role).toBe('assistant');
  expect(user.workspace.has('never')).toBe(false);
});

test('replies that can never be used block the goal', async () => {
  const user = await scenario({ work: stopWith('schema_enforcement_failed', bash('true')) });
  expect(await runToEnd(user, 'it is done')).toMatchObject({ state: 'blocked', usage: { work: { requests: 4 } } });
});

test('a turn ends at 100 steps, each of which reads the one before it from the cache', async () => {
  const user = await scenario({
    work: ({ turn }) => (turn === 1 ? read('README.md') : turns([bash('true')])),
    verdict: inOrder(notMet('more'), met()),
  });
  expect(await runToEnd(user, 'it is done')).toMatchObject({ state: 'met', turns: 2 });

  const bills = user.model.bills.filter(({ kind }) => kind === 'work');
  expect(bills).toHaveLength(102);
  expect(bills.slice(1).map((bill) => bill.cacheRead)).toEqual(
    bills.slice(0, -1).map((bill) => bill.cacheRead + bill.cacheWrite5m),
  );
  expect(user.model.requestsOf('work')[100]?.latest).toContain('limit of steps');
});
