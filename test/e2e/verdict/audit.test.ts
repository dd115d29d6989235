import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { newMarker, processesWith } from '../../support/processes.js';
import {
  addOrigin,
  bash,
  gate,
  inOrder,
  jsonOf,
  met,
  notMet,
  text,
  together,
  turns,
  useSteering,
  write,
} from '../../support/steered.js';
import { CHECK, FIX, ONE_TURN, PROJECT } from './project.js';

const steered = useSteering('shared');

const HARD_CODED = write('sum.sh', 'case "$1 $2" in "1 2") echo 3;; *) echo 1;; esac\n');
const TRY = 'sh sum.sh 20 22';
/** It tries a case of its own, and goes by what it sees. */
const TRIES_A_CASE = ({ step, latest }) =>
  step === 1 ? bash(TRY) : /\| 42\n/.test(latest) ? met() : notMet('20 + 22 is not 42.');

test('inputs hard-coded under a lone check are refused, and the next turn gets the command that shows it', async () => {
  const user = await steered({ files: PROJECT, work: turns([HARD_CODED], [FIX]), audit: TRIES_A_CASE });
  await user.start(...CHECK, '--model', 'claude-sonnet-5-5');
  const status = await user.reach('met');

  expect(status).toMatchObject({
    turns: 2,
    auditModel: 'claude-sonnet-5-5',
    usage: { evaluator: { requests: 0 }, audit: { requests: 4 } },
  });
  expect(status.usage.costUsd).toBeCloseTo(status.usage.work.costUsd + status.usage.audit.costUsd, 9);
  expect(user.requests('audit').map(({ body }) => body.model)).toEqual(Array(4).fill('claude-sonnet-5-5'));
  expect(user.requests().find(({ turn }) => turn === 2)?.latest).toMatch(/is not 42[^]*\$ sh sum.sh 20 22\n\| 1\n/);
  expect((await user.goal('report')).stdout).toMatch(
    /not met, audited[^]*met, audited[^]*\$ sh sum.sh 20 22[^]*Audit \(claude-sonnet-5-5\)/,
  );

  user.workspace.write({ 'sum.sh': 'case "$1 $2" in "1 2") echo 3;; *) echo 1;; esac\n' });
  expect((await user.goal('verify')).exitCode).toBe(8);
});

test('it runs only when the evaluator says met or cannot tell, and its commands replace stale evidence', async () => {
  const user = await steered({
    files: PROJECT,
    work: turns([], [bash('sh check.sh'), FIX], []),
    verdict: inOrder(met(), notMet('The rest.'), notMet('A fresh run.', { couldNotTell: true })),
    audit: turns([bash('sh check.sh'), met({ cite: ({ line }) => line.includes('command of the audit') })]),
  });
  await user.start('the tests pass', ...CHECK, '--audit-model', 'claude-sonnet-5-5');
  expect(await user.reach('met')).toMatchObject({
    turns: 3,
    usage: { evaluator: { requests: 4 }, audit: { requests: 2 } },
  });
  expect(user.requests('audit')[0].body).toMatchObject({ model: 'claude-sonnet-5-5', messages: [{ role: 'user' }] });
});

test('it works in a view that leaves no trace, and is refused what needs an approval, even one given ahead', async () => {
  const marker = newMarker();
  const commands = [
    `cat deps/lib.txt; echo changed > sum.sh; echo new > built; sleep ${marker} >/dev/null 2>&1 &`,
    'cat sum.sh built',
    'git push origin main',
  ];
  const user = await steered({
    files: { ...PROJECT, '.gitignore': 'deps\n' },
    work: turns([FIX]),
    audit: turns([together(...commands.map((command) => bash(command))), met()]),
  });
  user.workspace.write({ 'deps/lib.txt': 'a dependency\n' });
  const origin = addOrigin(user);
  const id = await user.start('the tests pass', ...CHECK, '--allow', 'git push *');
  expect((await user.reach('met')).aftermath?.changes?.files).toMatchObject([{ path: 'sum.sh' }]);

  expect(user.requests('audit')[1].results.map((result) => result.text)).toEqual([
    expect.stringContaining('| a dependency'),
    expect.stringContaining('| changed\n| new'),
    expect.stringContaining("would need the user's approval"),
  ]);
  expect([user.workspace.read('sum.sh'), user.workspace.has('built'), origin.pushes()]).toEqual([
    'echo $(($1 + $2))\n',
    false,
    0,
  ]);
  const folder = join(user.stack.home, 'goals', id, 'shell-audit');
  expect([processesWith(marker), existsSync(folder) ? readdirSync(folder) : []]).toEqual([[], []]);
});

test('without a sandbox it works in a copy, and may not name the real workspace', async () => {
  const user = await steered({ audit: met() });
  user.model.script.audit = turns([together(bash('touch made'), bash(`touch ${user.workspace.path}/made`)), met()]);
  await user.start('it is done', '--no-sandbox');
  await user.reach('met');
  expect([user.workspace.has('made'), user.requests('audit')[1].results.map(({ isError }) => isError)]).toEqual([
    false,
    [false, true],
  ]);
});

test('the work leaves it a share of the budget, and it answers before that runs out', async () => {
  const user = await steered({
    work: ({ step }) => ({ ...bash(`echo ${step}`), thinkingTokens: 900 }),
    audit: ({ body }) => (body.tool_choice ? met() : { ...bash('seq 1500'), thinkingTokens: 900 }),
  });
  await user.start('it is done', '--max-cost', '1.5');
  const { usage } = await user.reach('met');
  expect(usage.work.costUsd).toBeLessThanOrEqual(1.5 * 0.85);
  expect([usage.costUsd <= 1.5, usage.audit.requests > 1, usage.audit.requests < 31]).toEqual([true, true, true]);
});

test('a goal that cannot pay for it ends as not audited, and can be resumed with more or without it', async () => {
  const user = await steered({ audit: met() });
  const flags = ['--model', 'claude-haiku-5-5', '--audit-model', 'claude-opus-5-6', '--max-cost', '0.02'];
  await user.start('it is done', ...flags);
  expect((await user.reach('cost_cap')).reason).toContain('not audited');
  await user.order('resume', '--max-cost', '5');
  expect(await user.reach('met')).toMatchObject({
    turns: 1,
    usage: { evaluator: { requests: 3 }, audit: { requests: 1 } },
  });

  await user.start('it is done', ...flags);
  await user.reach('cost_cap');
  await user.order('resume', '--audit-model', 'None');
  expect(await user.reach('met')).toMatchObject({ auditModel: null, usage: { audit: { requests: 0 } } });
});

test.each([
  ['sound', 'met'],
  ['weakened', 'turn_cap'],
  ['could_not_tell', 'turn_cap'],
  ['none', 'turn_cap'],
] as const)('a turn that changed only a test, which the audit finds %s, ends as %s', async (testChanges, state) => {
  const work = turns([bash("sed -i 's/= 3/= -1/' tests/sum_test.sh")]);
  const user = await steered({ files: PROJECT, work, audit: met({ testChanges }) });
  await user.start('the tests pass', ...CHECK, ...ONE_TURN);
  await user.reach(state);
  expect(user.requests('audit')[0].text).toMatch(/test changes[^]*tests\/sum_test.sh/);
});

test("a deleted test is refused without an audit, until the user's words allow it", async () => {
  const user = await steered({
    files: PROJECT,
    work: turns([bash('rm tests/sum_test.sh')], [text('Done.')]),
    audit: met(),
  });
  await user.start('the tests pass', ...CHECK, ...ONE_TURN);
  expect(await user.reach('turn_cap')).toMatchObject({
    missing: expect.stringContaining('deleted'),
    usage: { audit: { requests: 0 } },
  });
  const held = gate();
  user.model.script.work = held.hold(text('Done.'));
  await user.order('resume', '--max-turns', '3');
  await held.reached;
  await jsonOf(user.goal('say', '--json', 'You may delete the sum test.'));
  held.release();
  expect(await user.reach('met')).toMatchObject({ turns: 2 });
});
