import { expect, test } from '@jest/globals';
import { upgradeEntry } from '../../../activities/store/format-1.js';
import { judge } from '../../../workflows/state/decision.js';
import { CRITERIA, MET, PROVEN } from '../../workflows/arbitraries.js';

test.each([
  [[], 'met'],
  [['Makefile (runner)'], 'not_met'],
])('a turn of format 1 with the eased tests %j is still %s', (easedTests, ruled) => {
  const evaluation = { ...PROVEN, verdict: { ...MET, testChanges: 'sound' }, easedTests };
  const { outcome } = upgradeEntry({ type: 'outcome', outcome: { kind: 'evaluated', evaluation }, at: 0 });
  expect(judge(CRITERIA, outcome.evaluation).outcome).toBe(ruled);
});
