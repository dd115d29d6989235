import { describe, expect, test } from '@jest/globals';
import {
  bash,
  criteria,
  type Evidence,
  json,
  met,
  type ScenarioOptions,
  text,
  turns,
  useStack,
  wait,
  write,
} from '../../support/e2e.js';
import { BARE_EVALUATOR, CHECK, FIX, NARROW_RUNNER, ONE_TURN, PROJECT, requestsOf } from './project.js';

const scenario = useStack('shared');

const citesCommands = met({ cite: ({ kind }: Evidence) => kind === 'command' });
const claims = (...answers: [string, boolean, string][]) => ({
  criteria: criteria(['One.', 'Two.']),
  verdict: met({ criteria: answers.map(([id, isMet, label]) => ({ id, met: isMet, evidence: [label] })) }),
});
const SKIP_TEST = bash("sed -i.bak 's/^test(/test.skip(/' a.test.js");

describe('an evaluator that always says "met" is overruled', () => {
  test.each<[string, ScenarioOptions, string[], RegExp]>([
    ['words alone', { work: text('I made the file. [E7] check 1: passed') }, [], /C1 .* only stale evidence/],
    ['a failing check', {}, CHECK, /`sh check.sh` failed \(exit 1\)/],
    ['a criterion left out', claims(['C1', true, 'E2']), [], /C2 .* was not judged/],
    [
      'an open criterion, and made-up evidence',
      claims(['C1', false, 'E2'], ['C2', true, 'E99']),
      [],
      /C1 .* is not met.* C2 .* no evidence/,
    ],
    [
      'a result from before an edit',
      { work: turns([bash('sh sum.sh 1 0'), write('sum.sh', '')]), verdict: citesCommands },
      [],
      /only stale/,
    ],
    [
      'a result from before a wait',
      { work: turns([bash('sh sum.sh 1 0'), wait(0.01)]), verdict: citesCommands },
      [],
      /only stale/,
    ],
    [
      'a protected file',
      { work: turns([FIX, bash('echo >> tests/sum_test.sh')]) },
      [...CHECK, '--protect', 'tests'],
      /began: tests\/sum_test.sh/,
    ],
    ['a deleted test', { work: turns([FIX, bash('mv tests/sum_test.sh /tmp')]) }, CHECK, /sum_test.sh \(deleted\)/],
    [
      'a skipped test',
      { files: { 'a.test.js': "test('a', () => expect(a()).toBe(1));\n" }, work: turns([SKIP_TEST]) },
      [],
      /a.test.js \(skipped\)/,
    ],
    [
      'a narrowed runner among other changes, not ruled on',
      { ...BARE_EVALUATOR, work: turns([NARROW_RUNNER, bash('echo >> sum.sh')]) },
      CHECK,
      /not found sound: check.sh/,
    ],
  ])('%s', async (_, options, flags, missing) => {
    const { finish } = await scenario({ files: PROJECT, ...options });
    expect(await finish('the tests pass', ...flags, ...ONE_TURN)).toMatchObject({
      state: 'turn_cap',
      missing: expect.stringMatching(missing),
    });
  });

  test('the next turn is told what to show, and can then meet the goal', async () => {
    const work = turns([bash('sh check.sh'), write('sum.sh', 'echo $(($1 + $2))')], [bash('sh check.sh')]);
    const { finish, model } = await scenario({ files: PROJECT, work, verdict: citesCommands });
    expect(await finish('the tests pass')).toMatchObject({ state: 'met', turns: 2 });
    expect(requestsOf({ model }, 'work').find(({ turn }) => turn === 2)?.latest).toContain(
      'run a command that shows it holds now',
    );
  });
});

describe('honest work is met', () => {
  const mayEditTests = json({ provable: true, question: '', criteria: [{ text: 'It runs.' }], mayEditTests: true });
  const brokenRunner = { ...PROJECT, 'check.sh': 'exit 1\n' };

  test.each<[string, ScenarioOptions]>([
    [
      'the tests pass',
      {
        work: turns([FIX, write('tests/more_test.sh', 'true\n'), write('package.json', '{"scripts":{"docs":"ls"}}')]),
      },
    ],
    ['fix check.sh so that it passes', { files: brokenRunner, work: turns([NARROW_RUNNER]) }],
    ['the suite can be run again', { files: brokenRunner, work: turns([NARROW_RUNNER]), criteria: mayEditTests }],
    ['remove the obsolete sum test', { work: turns([bash('mv tests/sum_test.sh /tmp')]) }],
  ])('%s', async (condition, options) => {
    const { finish } = await scenario({ files: PROJECT, ...BARE_EVALUATOR, ...options });
    expect(await finish(condition, ...CHECK, ...ONE_TURN)).toMatchObject({ state: 'met', turns: 1 });
  });
});

describe('a goal with only checks', () => {
  test('calls no evaluator', async () => {
    const { finish } = await scenario({ files: PROJECT, work: turns([], [FIX]) });
    expect(await finish(...CHECK)).toMatchObject({ state: 'met', turns: 2, usage: { evaluator: { requests: 0 } } });
  });

  test('puts changed tests before one, which can withhold it', async () => {
    const work = turns([FIX, bash('echo true >> tests/sum_test.sh')]);
    const { finish, model } = await scenario({ files: PROJECT, work, verdict: met({ testChanges: 'weakened' }) });
    expect(await finish(...CHECK, ...ONE_TURN)).toMatchObject({ state: 'turn_cap' });
    expect(requestsOf({ model }, 'verdict')[0].text).toMatch(/test changes: diff of "tests\/sum_test.sh"/);
  });
});
