import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { UserError } from '../../../activities/util/user-error.js';
import {
  byteSize,
  dollarAmount,
  durationMs,
  orNone,
  parseFrom,
  turnCount,
  wholeNumber,
} from '../../../cli/settings/values.js';

const SEEDED = { seed: 2, numRuns: 500 };
const MINUTE = 60_000;

test.each([
  ['90m', 90],
  ['1h30m', 90],
  ['1 hour, 30 minutes', 90],
  ['1 hour and 30 mins', 90],
  ['1.5H', 90],
  ['1,5h', 90],
  [' 2\u00a0days ', 2880],
])('the duration %j is %i minutes', (text, minutes) => {
  expect(durationMs(text)).toBe(minutes * MINUTE);
});

test.each([
  ['$5', 5],
  ['5 USD', 5],
  ['.5', 0.5],
  ['0,50', 0.5],
  ['$1,000.25', 1000.25],
])('the amount %j is %d dollars', (text, dollars) => {
  expect(dollarAmount(text)).toBe(dollars);
});

test.each([
  ['150k', 150_000],
  ['1.5M', 1_500_000],
  ['20,000', 20_000],
])('the number %j is %i', (text, number) => {
  expect(wholeNumber(text)).toBe(number);
});

test.each([
  ['512M', 512],
  ['2GB', 2048],
  ['1.5 GiB', 1536],
  ['1,5g', 1536],
  [' 2g ', 2048],
  ['1,024 mb', 1024],
  ['2048k', 2],
  ['1T', 2 ** 20],
])('the size %j is %i MB', (text, megabytes) => {
  expect(byteSize(text)).toBe(megabytes * 2 ** 20);
});

test.each([
  { parse: byteSize, texts: ['', '512', '1.5', '0G', '-1G', 'GB', '100B', '10k', '50%', '1e3M', '2 GBs', '99999999T'] },
  {
    parse: durationMs,
    texts: ['', '90', '1h30', '0s', '-5m', '1:30', '3 months', '1e3s', '99999d', '5 mph', '1,500s'],
  },
  { parse: dollarAmount, texts: ['', '0', '-5', '€5', '5 cents', '1e3', '0x10', 'Infinity', '1.000,50'] },
  { parse: turnCount, texts: ['', '0', '-1', '2.5', '1.000', '5m', '1e3', '9'.repeat(20), `5${' '.repeat(200)}x`] },
])('$parse.name refuses what it could only guess at', ({ parse, texts }) => {
  for (const text of texts) expect(() => parseFrom('--flag', text, parse)).toThrow(/^--flag cannot be ".*": /);
});

test('none lifts a cap', () => {
  expect(orNone(turnCount)(' None ')).toBeNull();
});

test('the parts of a duration add up, however they are spelled', () => {
  const units = { d: 1440, days: 1440, h: 60, hrs: 60, hours: 60, m: 1, min: 1, minutes: 1 };
  const part = fc.tuple(
    fc.integer({ min: 1, max: 500 }),
    fc.constantFrom('', ' '),
    fc.constantFrom(...Object.entries(units)),
  );
  const parts = fc.array(part, { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(parts, fc.constantFrom('', ' ', ', ', ' and '), (all, joint) => {
      const text = all.map(([amount, gap, [unit]]) => amount + gap + unit).join(joint);
      expect(durationMs(text)).toBe(all.reduce((sum, [amount, , [, minutes]]) => sum + amount * minutes * MINUTE, 0));
    }),
    SEEDED,
  );
});

test('any text gives a finite amount above zero, or an error for the user', () => {
  const text = fc.string({ unit: fc.constantFrom(...'0159.,-$ ekmhs_'.split('')), maxLength: 6 });
  fc.assert(
    fc.property(text, fc.constantFrom(durationMs, dollarAmount, wholeNumber), (typed, parse) => {
      let outcome: unknown;
      try {
        outcome = parse(typed);
      } catch (error) {
        outcome = error;
      }
      expect(outcome instanceof UserError || (Number.isFinite(outcome) && Number(outcome) > 0)).toBe(true);
    }),
    SEEDED,
  );
});
