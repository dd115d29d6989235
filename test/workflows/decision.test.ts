import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { judge } from '../../workflows/state/decision.js';
import { CRITERIA, evaluations, isProven, MET, PASSED, PROVEN, SEEDED } from './arbitraries.js';

const rounds = fc.sample(fc.tuple(fc.subarray(CRITERIA), evaluations), { ...SEEDED, numRuns: 5000 });

test('a round is met exactly when it is proven', () => {
  const met = rounds.filter((round) => judge(...round).outcome === 'met');
  expect(met).toEqual(rounds.filter((round) => isProven(...round)));
  expect(met.length).toBeGreaterThan(200);
});

test('a round that is not met always says what is missing', () => {
  const rulings = rounds.map((round) => judge(...round));
  expect(rulings.filter(({ outcome, missing }) => (outcome === 'met') !== (missing === ''))).toEqual([]);
});

test('only the evaluator can call a goal impossible, and not while failures fall', () => {
  const impossible = rounds.filter((round) => judge(...round).outcome === 'impossible');
  const called = rounds.filter(([, { verdict }]) => verdict?.verdict === 'impossible');
  expect(impossible).toEqual(called.filter(([, { checkTrend }]) => checkTrend !== 'fewer_failures'));
});

test("code's findings follow the evaluator's words as sentences of their own", () => {
  const verdict = { ...MET, verdict: 'not_met' as const, missing: 'a README' };
  const { missing } = judge(CRITERIA, { ...PROVEN, verdict, checks: [{ ...PASSED, exitCode: 1 }] });
  expect(missing).toBe('a README. The check `npm test` failed (exit 1).');
});

test.each([
  [{ checks: [{ ...PASSED, timedOut: true }] }, 'The check `npm test` timed out'],
  [{ changedProtected: ['a.snap'] }, 'put back as they began: a.snap'],
  [{ droppedTests: ['a.test.js'] }, 'a.test.js. Put them back'],
  [
    { suspectTests: ['Makefile'], verdict: { ...MET, testChanges: 'could_not_tell' as const } },
    'not found sound: Makefile',
  ],
  [{ evidence: { E1: 'answer' as const } }, 'C1 (It works.) has no evidence'],
  [{ evidence: {} }, 'C1 (It works.) has no evidence'],
  [{ evidence: { E1: 'stale' as const } }, 'C1 (It works.) has only stale evidence'],
  [{ verdict: { ...MET, criteria: MET.criteria.slice(0, 1) } }, 'C2 (Nothing is lost.) was not judged'],
])('an overruled "met" tells the next turn what to show: %#', (flaw, told) => {
  expect(judge(CRITERIA, { ...PROVEN, ...flaw })).toMatchObject({
    outcome: 'not_met',
    overruled: true,
    missing: expect.stringContaining(told),
  });
});
