import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { Evaluation, Verdict } from '../../workflows/state/evaluation.js';
import { judge } from '../../workflows/state/decision.js';
import { strikesAfter } from '../../workflows/state/stall.js';
import { CRITERIA, evaluations, MET, SEEDED } from './arbitraries.js';

const said = (more: Partial<Verdict>): Verdict => ({ ...MET, verdict: 'not_met', missing: 'this', ...more });
const BUSY = { repeated: false, waited: false, checkTrend: 'new' } as const;

test.each<[string, Partial<Evaluation>, (before: number) => number]>([
  ['fewer failures clear the strikes', { checkTrend: 'fewer_failures' }, () => 0],
  ['a repeat is a strike, whatever is said', { repeated: true, waited: false, checkTrend: 'same' }, (n) => n + 1],
  ['waiting is no strike', { repeated: true, waited: true, checkTrend: 'same' }, (n) => n],
  ['new work that is found to help clears them', { ...BUSY, verdict: said({ progressed: true }) }, () => 0],
  [
    'new work that does not help is a strike',
    { ...BUSY, verdict: said({ progressed: false, sameMissing: true }) },
    (n) => n + 1,
  ],
  ['another missing piece starts the count again', { ...BUSY, verdict: said({ progressed: false }) }, () => 1],
  ['with only checks, the same output is a strike', { ...BUSY, verdict: null, checkTrend: 'same' }, (n) => n + 1],
  ['a silent check cannot call new work idle', { ...BUSY, verdict: null, checkTrend: 'silent' }, () => 0],
])('%s', (_, fixed, expected) => {
  const property = fc.property(evaluations, fc.nat(5), (any, strikes) => {
    const evaluation = { ...any, ...fixed };
    const ruling = judge(CRITERIA, evaluation);
    expect(strikesAfter({ strikes, missing: 'something else' }, evaluation, ruling)).toBe(expected(strikes));
  });
  fc.assert(property, { ...SEEDED, numRuns: 300 });
});
