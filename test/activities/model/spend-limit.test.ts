import { expect, test } from '@jest/globals';
import { accessReturnsAt, afterSpendLimit } from '../../../activities/model/spend-limit.js';
import { newGoal, type PublicSettings } from '../../../workflows/state/goal.js';

const HOUR = 3_600_000;
const FEBRUARY = Date.UTC(2027, 1);
const TIER = 'enforced_spend_limit_reached';

test.each([
  ['You will regain access on 2027-02-01 at 00:00 UTC.', null, FEBRUARY],
  ['You will regain access on 2027-02-01 at 7:30 UTC.', TIER, FEBRUARY + 7.5 * HOUR],
  ['You will regain access on 2027-02-01.', null, FEBRUARY],
  ['You will regain access on Feb 1, 2027 at 00:00 UTC.', null, FEBRUARY],
  ['You will regain access on 2027-02-01 at 09:00 PST.', null, undefined],
  ['You will regain access on 2027-13-45 at 00:00 UTC.', null, undefined],
  ['Your organization has crossed its monthly API usage threshold.', TIER, FEBRUARY],
  ['The limit is reached.', 'contract_spend_limit_reached', undefined],
])('%s (%s) is read', (message, code, time) => {
  expect(accessReturnsAt(message, code, Date.UTC(2027, 0, 15))).toBe(time);
});

test("a tier's cap that is lifted a little late is not taken for the next month's", () => {
  expect(accessReturnsAt('', TIER, FEBRUARY + 5000)).toBe(FEBRUARY);
  expect(accessReturnsAt('', TIER, Date.UTC(2026, 11, 31))).toBe(Date.UTC(2027, 0));
});

const sleeps = (wakeAt) => ({ kind: 'sleep', sleep: { cause: 'provider', wakeAt } });
const blocks = (words) => ({ kind: 'blocked', reason: expect.stringMatching(words) });

test.each([
  [-9, 12 * HOUR, sleeps(FEBRUARY)],
  [-11, 12 * HOUR, blocks(/returns at 2027-02-01 00:00 UTC.*time cap.*--max-time none/)],
  [-500, null, sleeps(FEBRUARY)],
  [0, 12 * HOUR, sleeps(FEBRUARY + 60_000)],
  [0.5, 12 * HOUR, sleeps(FEBRUARY + HOUR / 2 + 60_000)],
  [2, null, blocks(/was to return at 2027-02-01 00:00 UTC.*goal resume/)],
])('%d hours from the time, two hours into a cap of %s ms', (hours, timeMs, outcome) => {
  const now = FEBRUARY + hours * HOUR;
  const goal = newGoal('a', { caps: { timeMs } } as PublicSettings, now - 2 * HOUR);
  expect(afterSpendLimit(goal, { why: 'No more.', until: FEBRUARY }, now)).toMatchObject(outcome);
});
