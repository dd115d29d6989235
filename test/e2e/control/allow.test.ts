import { expect, test } from '@jest/globals';
import { addOrigin, bash, jsonOf, standIn, turns, useSteering, wait } from '../../support/steered.js';

const scenario = useSteering('shared');

test.concurrent('--allow lets a push out alone, and neither a chain nor a forced push', async () => {
  const lines = ['touch rider && git push origin main', 'git push origin main', 'git push origin main --force'];
  const user = await scenario({ work: turns(lines.map((line) => bash(line))) });
  const origin = addOrigin(user);
  await user.start('it is pushed', '--allow', 'git push origin *');
  expect((await user.approval(1)).pending).toMatchObject({ command: lines[2] });
  expect(user.results()).toEqual([expect.stringContaining('Split the line'), expect.stringContaining('exit code 0')]);
  expect([origin.pushes(), user.workspace.has('rider')]).toEqual([1, false]);
  expect((await user.goal('report')).stdout).toContain('approved ahead: `git push origin main`');
});

test.concurrent('@github-read gives the model, a wait and a check the token, for reading only', async () => {
  const user = await scenario({
    env: { GH_TOKEN: 'stand-in-token-4711' },
    work: turns([bash('gh pr view 1'), wait(60, { until: 'gh run view 2' })], [bash('gh pr merge 1')]),
  });
  standIn(user, 'gh', 'test -n "$GH_TOKEN" && echo "signed in: $*"');
  await user.start('--check', 'gh pr checks 1', '--check', 'false', '--allow', '@github-read');
  expect(await user.approval(1)).toMatchObject({
    pending: { command: 'gh pr merge 1' },
    checks: [{ exitCode: 0 }, { exitCode: 1 }],
  });
  expect(user.results()).toEqual(['pr view 1', 'run view 2'].map((words) => expect.stringContaining(`in: ${words}`)));
});

test.concurrent('amend --allow lets the pending operation go', async () => {
  const user = await scenario({ work: turns([bash('git push origin main')]) });
  const origin = addOrigin(user);
  await user.start('it is pushed');
  await user.approval(1);
  await user.order('amend', '--allow', 'git push origin main');
  await user.reach('met');
  expect(origin.pushes()).toBe(1);
});

test.concurrent('goal guard says what would pause and why, and runs nothing', async () => {
  const user = await scenario({ files: { 'data/mine.txt': 'mine' } });
  expect((await user.goal('guard', 'rm -rf data')).stdout).toMatch(/pause \(Deletion\)[^]*1 file/);
  expect(user.workspace.has('data')).toBe(true);
  expect(await jsonOf(user.goal('guard', '--json', 'npm publish', '--allow', 'npm publish'))).toMatchObject({
    decision: 'allow',
    outsideSandbox: true,
  });
});

test.concurrent('goal guard --json - answers a line each, and names a line that it cannot read', async () => {
  const user = await scenario();
  const lines = ['ls', 'git push', ''].map((command) => JSON.stringify({ command }));
  const input = [...lines, '{"command": 1}'].join('\r\n');
  const { stdout, stderr, exitCode } = await user.goalWith({ input }, 'guard', '--json', '-');
  const answers = stdout.trimEnd().split('\n');
  expect(answers.map((line) => JSON.parse(line))).toMatchObject([
    { decision: 'allow', operation: null, scope: null },
    { decision: 'pause', operation: expect.stringMatching(/push/i), scope: expect.any(String) },
    { decision: 'allow' },
  ]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('Line 4')]);
});
