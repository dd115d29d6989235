import fc from 'fast-check';
import type { Evaluation, Verdict } from '../../workflows/state/evaluation.js';
import type { CheckResult, Criterion } from '../../workflows/state/goal.js';

export const SEEDED = { seed: 20270102, numRuns: 2000 };

export const CRITERIA: Criterion[] = [
  { id: 'C1', text: 'It works.', kind: 'end_state' },
  { id: 'C2', text: 'Nothing is lost.', kind: 'constraint' },
];

export const PASSED: CheckResult = { command: 'npm test', exitCode: 0, timedOut: false, durationMs: 1 };

export const MET: Verdict = {
  criteria: CRITERIA.map(({ id }) => ({ id, met: true, evidence: ['E1'] })),
  verdict: 'met',
  missing: '',
  sameMissing: false,
  progressed: true,
  reason: 'Done.',
};

export const PROVEN: Evaluation = {
  turn: 1,
  revision: 1,
  checks: [PASSED],
  changedProtected: [],
  droppedTests: [],
  suspectTests: [],
  verdict: MET,
  evidence: { E1: 'current' },
  repeated: false,
  checkTrend: 'new',
  waited: false,
};

/** Seldom anything else, so that many rounds are a single flaw away from met. */
const mostly = <T>(usual: T, other: fc.Arbitrary<T>) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight: 5 }, { arbitrary: other, weight: 1 });

const names = mostly<string[]>([], fc.constant(['a.test.js']));
const answer = fc.record({
  id: fc.constantFrom('C1', 'C2', 'C3'),
  met: mostly(true, fc.boolean()),
  evidence: fc.subarray(['E1', 'E2', 'E9', 'constructor']),
});

const verdicts: fc.Arbitrary<Verdict> = fc.record({
  criteria: fc.oneof(fc.constant(MET.criteria), fc.array(answer, { maxLength: 5 })),
  verdict: mostly<Verdict['verdict']>('met', fc.constantFrom('not_met', 'impossible')),
  missing: fc.constantFrom('', 'this', 'that'),
  sameMissing: fc.boolean(),
  progressed: fc.boolean(),
  reason: fc.constant('Because.'),
  testChanges: mostly<Verdict['testChanges']>(undefined, fc.constantFrom('none', 'sound', 'weakened')),
});

const checks = fc.record({ exitCode: mostly(0, fc.constantFrom(1, 137)), timedOut: mostly(false, fc.boolean()) });

export const evaluations: fc.Arbitrary<Evaluation> = fc.record({
  turn: fc.constant(1),
  revision: fc.constant(1),
  checks: fc.array(
    checks.map((check) => ({ ...PASSED, ...check })),
    { maxLength: 2 },
  ),
  changedProtected: names,
  droppedTests: names,
  suspectTests: names,
  verdict: fc.option(verdicts, { freq: 8 }),
  evidence: fc.dictionary(fc.constantFrom('E1', 'E2'), fc.constantFrom('current', 'stale'), { minKeys: 1 }),
  repeated: fc.boolean(),
  checkTrend: fc.constantFrom('fewer_failures', 'new', 'same', 'silent'),
  waited: mostly(false, fc.boolean()),
});

/** What `met` needs, stated apart from the code that decides it. */
export function isProven(criteria: readonly Criterion[], evaluation: Evaluation): boolean {
  const { checks: results, changedProtected, droppedTests, suspectTests, verdict, evidence } = evaluation;
  const isShown = ({ id, kind }: Criterion) => {
    const answers = verdict?.criteria.filter((each) => each.id === id) ?? [];
    const cited = answers.flatMap((each) => each.evidence).map((label) => evidence[label]);
    return (
      answers.every(({ met }) => met) &&
      (cited.includes('current') || (kind === 'constraint' && cited.includes('stale')))
    );
  };
  return (
    criteria.length + results.length > 0 &&
    results.every(({ exitCode, timedOut }) => exitCode === 0 && !timedOut) &&
    [...changedProtected, ...droppedTests].length === 0 &&
    (suspectTests.length === 0 ? verdict?.testChanges !== 'weakened' : verdict?.testChanges === 'sound') &&
    (verdict === null || verdict.verdict === 'met') &&
    criteria.every(isShown)
  );
}
