import { expect, test } from '@jest/globals';
import { TurnLog } from '../../../activities/journal/turn-log.js';

const check = [
  { type: 'call', role: 'evaluator', id: 'check 0', tool: 'check', what: 'npm test' },
  { type: 'check', result: { command: 'npm test' } },
];

function logOf(...entries) {
  const log = new TurnLog();
  for (const entry of entries) log.take(entry);
  return log;
}

test("a check that runs after an amendment leaves the model's started call on record", () => {
  expect(logOf({ type: 'call', role: 'work', id: 'push', tool: 'bash' }, ...check).started?.id).toBe('push');
});

test('an approval outlasts a check, and is spent by its own call', () => {
  const approval = { id: 'a1', command: 'git push' };
  const entries = [{ type: 'approval', call: 'push', approval }, ...check];
  expect(logOf(...entries).askedFor('push')).toBe(approval);
  expect(logOf(...entries, { type: 'call', role: 'work', id: 'push', tool: 'bash' }).askedFor('push')).toBeUndefined();
});

test('a denied check is asked for again in the next round', () => {
  const asked = { type: 'approval', call: 'check 0', approval: { id: 'a1', command: 'npm test' } };
  expect(logOf(asked, check[1]).askedFor('check 0')).toBeUndefined();
});
