import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { askUser, bash, inOrder, jsonOf, met, notMet, turns, useSteering } from '../support/steered.js';

const scenario = useSteering('shared');

const refusal = (words: string) => ({ exitCode: 2, stdout: '', stderr: expect.stringContaining(words) });

test('logs, diff and report show the part that is asked for', async () => {
  const user = await scenario({
    files: { 'src/old.txt': 'old\n' },
    work: turns(
      [askUser('Tabs | spaces?'), bash('seq 2 > src/one.txt; rm src/old.txt')],
      [bash('echo two | tee two.txt')],
    ),
    verdict: inOrder(notMet('Two is missing.'), met()),
  });
  const id = await user.start('it is done');
  const out = async (...args: string[]) => (await user.goal(...args)).stdout;
  const inSrc = (...args: string[]) => user.goalWith({ cwd: join(user.workspace.path, 'src') }, 'diff', ...args);
  await user.reach('needs_answer');
  const followed = user.goal('logs', '--follow', '--turn', '2');
  const fromNow = user.goal('logs', '--follow', '--tail', '1');
  await user.eventually('the last line', () => fromNow.output.stdout);
  await user.order('say', 'Spaces');
  await user.reach('met');

  const whole = await out('logs');
  const from = (words: string) => whole.slice(whole.lastIndexOf('\n', whole.indexOf(words)) + 1);
  expect((await followed).stdout).toBe(from('── turn 2'));
  expect((await fromNow).stdout).toBe(from('question: Tabs'));
  expect(await out('logs', '--turn', '1')).toBe(from('── turn 1').replace(from('── turn 2'), ''));
  expect(await jsonOf(user.goal('logs', '--tail', '1', '--json'))).toMatchObject([{ type: 'ended' }]);
  expect(await user.goal('logs', '--turn', '3', '--json')).toMatchObject(refusal('from 0 to 2'));
  expect(await user.goal('logs', '--tail', '-1')).toMatchObject(refusal('number of lines'));

  expect((await inSrc('--stat', '.')).stdout).toBe(
    'deleted  src/old.txt +0 -1\nadded    src/one.txt +2 -0\n2 files changed, +2 -1\n',
  );
  const { stdout: patch } = await inSrc(id.slice(0, 6), 'old.txt', '--', '../two.txt', 'absent');
  expect(patch.match(/^diff.*/gm)).toEqual([
    'diff --git a/src/old.txt b/src/old.txt',
    'diff --git a/two.txt b/two.txt',
  ]);
  expect(await jsonOf(inSrc('--stat', '--json', '--turn', '1', '--', 'one.txt', '../two.txt'))).toEqual({
    files: [{ path: 'src/one.txt', kind: 'added', added: 2, removed: 0 }],
  });
  expect(await inSrc('two.txt')).toMatchObject(refusal('neither'));

  expect(await jsonOf(user.goal('report', '--json'))).toMatchObject({
    questions: [{ question: 'Tabs | spaces?', answer: { kind: 'say', text: 'Spaces' } }],
    markdown: expect.stringContaining('| Tabs \\| spaces? | Spaces |'),
  });
});
