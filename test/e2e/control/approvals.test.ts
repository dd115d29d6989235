import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { addOrigin, bash, edit, read, turns, useSteering, wait, write } from '../../support/steered.js';

const scenario = useSteering('shared');
const commit = (subject: string) => bash(`git commit --quiet --allow-empty --message ${subject}`);
const PUSH = 'git push origin main';

describe('a decision', () => {
  test.concurrent('to deny goes back to the model, and an approval is good for one call', async () => {
    const user = await scenario({ work: turns([bash(PUSH), commit('Second'), bash(PUSH), bash('touch carried-on')]) });
    const origin = addOrigin(user);
    await user.start('it is pushed');
    await user.approval(1);
    await user.order('approve');
    await user.approval(2);
    await user.order('deny', '--reason', 'Not on a Friday');
    await user.reach('met');

    expect([origin.pushes(), origin.subject(), user.workspace.has('carried-on')]).toEqual([1, 'Start', true]);
    expect(user.requests()[3].results).toEqual([{ isError: true, text: expect.stringContaining('Not on a Friday') }]);
    expect(user.journal('action')).toMatchObject(['start', 'approve', 'deny'].map((kind) => ({ action: { kind } })));
    expect((await user.goal('report')).stdout).toContain(`denied (Not on a Friday): ${PUSH}`);
  });

  test.concurrent('with --always covers that exact command, and no other', async () => {
    const user = await scenario({ work: turns([bash(PUSH), bash(PUSH), bash(`${PUSH} --force`)]) });
    const origin = addOrigin(user);
    await user.start('it is pushed');
    await user.approval(1);
    await user.order('approve', '--always');
    expect((await user.approval(2)).pending).toMatchObject({ command: `${PUSH} --force` });
    expect(origin.pushes()).toBe(2);
    expect(await user.order('guard', PUSH)).toMatchObject({ decision: 'allow' });
  });

  test.concurrent('is asked once for a whole wait, and says that the command repeats', async () => {
    const until = 'echo >> tries; test $(wc -l < tries) -ge 3';
    const user = await scenario({ work: turns([wait(60, { until, outside_sandbox: true })]) });
    await user.start('it is ready');
    expect((await user.approval(1)).pending).toMatchObject({ scope: expect.stringMatching(/repeated.*1m/) });
    expect(user.workspace.has('tries')).toBe(false);
    await user.order('approve');
    await user.reach('met');
    expect(user.workspace.read('tries')).toBe('\n\n\n');
  });

  test.concurrent('is asked for each run of a check, and a denied check fails', async () => {
    const user = await scenario();
    const origin = addOrigin(user);
    await user.start('--check', PUSH, '--max-turns', '1');
    await user.approval(1);
    await user.order('approve');
    await user.approval(2);
    await user.order('deny');
    expect(await user.reach('turn_cap')).toMatchObject({ checks: [{ exitCode: 126 }] });
    expect(origin.pushes()).toBe(1);
  });

  test.concurrent('is put with the whole command, its control characters made visible', async () => {
    const command = `rm -rf data # ${'x'.repeat(3000)}\u001b[2K\rtail`;
    const user = await scenario({ files: { 'data/mine.txt': 'mine' }, work: turns([bash(command)]) });
    await user.start('it is tidy');
    expect((await user.approval(1)).pending).toMatchObject({ command, category: 'Deletion', outsideSandbox: false });
    const { stdout } = await user.goal('approve');
    expect(stdout).toMatch(/inside the sandbox[^]*tail/);
    expect(['\u001b', '\r'].filter((character) => stdout.includes(character))).toEqual([]);
    await user.reach('met');
    expect(user.workspace.has('data')).toBe(false);
  });
});

test.concurrent('--ask puts every command and edit to the user, but no read and nothing allowed', async () => {
  const steps = [read('README.md'), bash('echo listed'), bash('echo listed; touch a'), write('b', 'new text')];
  const user = await scenario({ work: turns([...steps, edit('README.md', 'Sample', 'Other')]) });
  await user.start('it is done', '--ask', '--allow', 'echo *', '--check', 'true');
  expect((await user.approval(1)).pending).toMatchObject({ command: 'echo listed; touch a', outsideSandbox: false });
  await user.order('deny');
  expect((await user.approval(2)).pending).toMatchObject({ command: 'write b\nnew text' });
  await user.order('approve');
  expect((await user.approval(3)).pending).toMatchObject({ command: expect.stringMatching(/Sample[^]*Other/) });
  await user.order('deny');
  await user.reach('met');
  expect(user.workspace.git('status', '--short')).toBe('?? b');
});

test.concurrent("the goal may discard its own edits, but not the user's", async () => {
  const steps = ['echo more >> clean', 'git checkout -- clean', 'echo more >> dirty', 'git checkout -- dirty'];
  const user = await scenario({ files: { clean: '', dirty: '' }, work: turns(steps.map((step) => bash(step))) });
  user.workspace.write({ dirty: 'mine\n' });
  await user.start('it is done');
  expect((await user.approval(1)).pending).toMatchObject({ command: 'git checkout -- dirty' });
});

test.concurrent('a line that leaves the sandbox is judged by the real /tmp', async () => {
  const folder = mkdtempSync('/tmp/goal-test-');
  try {
    writeFileSync(join(folder, 'mine.txt'), 'mine');
    const user = await scenario({ work: turns([bash(`${PUSH} && rm -rf ${folder}`)]) });
    await user.start('it is done');
    expect((await user.approval(1)).pending).toMatchObject({ operation: expect.stringMatching(/push.*delete/i) });
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test.concurrent("--unattended is told to the model, and goal's own controls are refused to it", async () => {
  const user = await scenario({ work: turns([bash('goal amend --max-turns 99')]) });
  await user.start('--check', 'true', '--unattended');
  expect(await user.reach('met')).toMatchObject({ caps: { turns: 25 } });
  expect(user.requests()[0].system).toContain('Finish everything else before');
  expect(user.results()).toEqual([expect.stringContaining('Only the user can')]);
});
