import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { takeStopClause, userText } from '../../../cli/settings/condition.js';

test.each([
  ['tests pass or stop after 20 turns', { maxTurns: 20 }],
  ['tests pass, or stop after five attempts.', { maxTurns: 5 }],
  ['tests pass (or give up after an hour)', { maxTime: 3_600_000 }],
  ['tests pass. Stop after 1h30m', { maxTime: 5_400_000 }],
  ['tests pass\nStop after 3 tries', { maxTurns: 3 }],
  ['tests pass — or stop after 3 turns or $5', { maxTurns: 3, maxCost: 5 }],
])('%j has a cap', (text, caps) => {
  expect(takeStopClause(text)).toEqual({ condition: 'tests pass', caps });
});

test.each([
  'retries stop after 3 attempts',
  'the player must pause or stop after the last song',
  'uploads succeed or stop after 3 attempts, and say why',
  'Stop after 3 turns',
])('%j is all condition', (condition) => {
  expect(takeStopClause(condition)).toEqual({ condition, caps: {} });
});

test('a limit that is no cap is refused', () => {
  expect(() => takeStopClause('x or stop after 0 turns')).toThrow(/"stop after" cannot be "0"/);
});

test('the clause comes off any condition, and takes none of it along', () => {
  const words = fc.array(fc.constantFrom('or', 'stop', 'after', '3', 'the', 'naïve', '"x"', 'a.b'), { minLength: 1 });
  fc.assert(
    fc.property(words, fc.integer({ min: 1, max: 9999 }), (all, maxTurns) => {
      const condition = all.join(' ');
      expect(takeStopClause(`${condition}, or stop after ${maxTurns} turns`)).toEqual({
        condition,
        caps: { maxTurns },
      });
    }),
    { seed: 2, numRuns: 500 },
  );
});

test('the limit counts characters, not code units', () => {
  expect(userText('😀'.repeat(4000), 'condition')).toHaveLength(8000);
  expect(() => userText('😀'.repeat(4001), 'condition')).toThrow('4,001 characters');
});

test('line ends and lone surrogates are tidied, and invisible text is empty', () => {
  expect(userText(' a\r\nb\ud800\n', 'condition')).toBe('a\nb\ufffd');
  expect(() => userText('\u200b \n', 'condition')).toThrow('is empty');
});
