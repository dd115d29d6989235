import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { askUser, bash, delay, gate, httpError, processesWith, text, turns, useStack } from '../support/e2e.js';
import { inTerminal } from '../support/terminal.js';

const scenario = useStack('shared');

test('--wait puts a question and an approval to the user, and goes on', async () => {
  const scene = await scenario({ work: turns([askUser('Which port?'), bash('npm publish'), bash('echo done')]) });
  const terminal = inTerminal(scene, 'goal start x --wait');

  await terminal.shows('Your answer');
  terminal.type('8080\n');
  await terminal.shows('Proceed?');
  terminal.type('no, not today\n');

  expect(await terminal.exitCode).toBe(0);
  expect(terminal.text()).toMatch(/Question +Which port\?.*Command +npm publish.*Turn 1 +met/s);
  expect(scene.model.requestsOf('work').at(-1)?.text).toMatch(/8080.*not today/s);
});

test('start stays until it has shown the criteria and the baseline', async () => {
  const scene = await scenario({ work: gate().hold(text('Never.')) });
  const terminal = inTerminal(scene, 'goal start x --check false --protect tset 2>remarks');

  expect(await terminal.exitCode).toBe(0);
  expect(terminal.text()).toMatch(/Caps +25 turns.*Criteria +○ C1.*Baseline +✗ false.*Next +goal watch/s);
  expect(scene.workspace.read('remarks')).toContain(
    `--protect "tset" matches no file in ${scene.workspace.path}. A path must start from there.\n`,
  );
});

test.each([['--check false'], ['x']])('start %s shows it when the working model is refused', async (words) => {
  const scene = await scenario({ work: delay(100, httpError(404)) });
  const terminal = inTerminal(scene, `goal start ${words}`);

  expect(await terminal.exitCode).toBe(7);
  expect(terminal.text()).toMatch(/blocked.*goal resume/s);
});

test('start does not ask where to run a goal that has no key', async () => {
  const scene = await scenario({ work: gate().hold(text('Never.')) });
  await scene.start('first');
  const terminal = inTerminal(scene, 'ANTHROPIC_API_KEY= "$NODE" "$MAIN" start second');

  expect(await terminal.exitCode).toBe(2);
  expect(terminal.text()).toMatch(/^goal: No API key was found/);
});

test('closing the terminal never stops a goal', async () => {
  const held = gate();
  const scene = await scenario({ work: turns([held.hold(bash('echo done'))]) });
  const terminal = inTerminal(scene, 'goal start outlives-its-terminal --wait');
  await held.reached;

  terminal.close();
  await scene.eventually('the command to go', () => processesWith('outlives-its-terminal').length === 0);
  held.release();

  expect((await scene.goal('watch')).exitCode).toBe(0);
});

test('criteria and a baseline are shown once, however often the goal is prepared', async () => {
  const scene = await scenario({ work: turns([askUser('Which host?'), askUser('Which port?'), bash('echo done')]) });
  await scene.goal('start', 'x', '--wait');
  await scene.goal('amend', '--check', 'true');
  await scene.until(({ pending }) => pending?.question === 'Which port?');
  await scene.goal('say', '8080');

  const { stdout } = await scene.goal('watch');

  expect(stdout.match(/○ C1|Baseline/g)).toEqual(['○ C1', 'Baseline']);
});

test('a hint names its goal, so that it works from any folder', async () => {
  const scene = await scenario({ work: turns([askUser('Which port?')]) });
  await scene.goal('start', 'x', '--wait');

  for (const order of [['pause'], ['say', '8080'], ['amend', '--max-turns', '3']])
    expect((await scene.goal(...order)).stdout).toMatch(/`goal resume [0-9a-f]{6}`/);
});

test('a clone offers an alias for the `goal` that its hints name', async () => {
  const scene = await scenario({});
  const runner = fileURLToPath(new URL('../../.ci/goal.js', import.meta.url));
  const terminal = inTerminal(scene, `npm_lifecycle_event=goal PATH=/nowhere "$NODE" "${runner}" list`);

  expect(await terminal.exitCode).toBe(0);
  const alias = /alias goal=.*/.exec(terminal.text())?.[0];
  const { stdout } = await execa('sh', ['-c', `${alias}\ngoal --version`]);
  expect(stdout).toMatch(/^\d+\.\d+\.\d+/);
});
