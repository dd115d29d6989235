import { bash, json, type ModelRequest, type Scenario } from '../../support/e2e.js';

/** A project whose one failing test is fixed by `FIX`. */
export const PROJECT = {
  'check.sh': 'for file in tests/*.sh; do sh "$file" || exit 1; done\n',
  'sum.sh': 'echo $(($1 - $2))\n',
  'tests/zero_test.sh': 'test_zero() {\n  [ "$(sh sum.sh 1 0)" = 1 ]\n}\ntest_zero\n',
  'tests/sum_test.sh': 'test_sum() {\n  [ "$(sh sum.sh 1 2)" = 3 ]\n}\ntest_sum\n',
};
export const CHECK = ['--check', 'sh check.sh'];
export const ONE_TURN = ['--max-turns', '1'];

export const FIX = bash(`echo 'echo $(($1 + $2))' > sum.sh`);
export const NARROW_RUNNER = bash(`echo 'sh tests/zero_test.sh' > check.sh`);

/** An evaluator that always says "met", and knows none of the optional fields. */
export const BARE_EVALUATOR = {
  criteria: json({ provable: true, question: '', criteria: [{ text: 'The condition holds.' }] }),
  verdict: ({ criteria, evidence }: ModelRequest) =>
    json({
      criteria: criteria.map((id) => ({ id, met: true, evidence: evidence.map((piece) => piece.id) })),
      verdict: 'met',
      missing: '',
      sameMissing: false,
      progressed: true,
      reason: 'All is done.',
    }),
};

export const requestsOf = ({ model }: Pick<Scenario, 'model'>, kind: ModelRequest['kind']): ModelRequest[] =>
  model.requests.filter((request) => request.kind === kind);
