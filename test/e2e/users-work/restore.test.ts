import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { bytesIn } from '../../support/disk-use.js';
import { bash, inOrder, jsonOf, met, notMet, turns, useStack, write } from '../../support/e2e.js';
import { inTerminal } from '../../support/terminal.js';

const scenario = useStack('shared');

const refusal = (words: string) => ({ exitCode: 2, stderr: expect.stringContaining(words) });

test('days later, restore touches only what the goal changed, and stops at a changed file or another branch', async () => {
  const user = await scenario({
    files: { '.gitignore': '.env\nlocal.ini\n', 'a.txt': 'a\n', 'b.txt': 'b\n' },
    work: turns([write('a.txt', 'goal\n'), bash('echo debug >> local.ini')]),
  });
  const { workspace, goal } = user;
  workspace.write({ '.env': 'PORT=1\n', 'local.ini': 'mine\n' });
  await user.finish('it is done');
  const later = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`later/${n}.txt`, `${n}`]));
  workspace.write({ ...later, '.env': 'PORT=2\n', 'b.txt': 'mine\n' });

  const { changes } = await jsonOf<{ changes: { path: string }[] }>(goal('restore', '--turn', '0', '--json'));
  expect(changes.map(({ path }) => path)).toEqual(['a.txt', 'local.ini']);
  const paths = ['a.txt', 'local.ini', '.env', 'b.txt', 'later/29.txt'];
  expect(paths.map((path) => workspace.read(path))).toEqual(['a\n', 'mine\n', 'PORT=2\n', 'mine\n', '29']);
  await goal('restore', '--undo');

  workspace.git('switch', '-qc', 'other');
  expect(await goal('restore', '--turn', '0')).toMatchObject(refusal('now on branch other'));
  workspace.git('switch', '-q', 'main');
  workspace.write({ 'a.txt': 'goal\nmine\n' });
  expect(await goal('restore', '--turn', '0')).toMatchObject(refusal('a.txt: it has changed since'));

  for (const [answer, content] of [
    ['n', 'goal\nmine\n'],
    ['y', 'a\n'],
  ]) {
    const terminal = inTerminal(user, 'goal restore --turn 0');
    await terminal.shows('[y/N]');
    terminal.type(`${answer}\n`);
    await terminal.exitCode;
    expect(workspace.read('a.txt')).toBe(content);
  }
});

test('a byte changed in a large file costs little each turn, and every version comes back', async () => {
  const original = Buffer.concat([Buffer.from('000'), randomBytes(2e6)]);
  const change = (at: number) => [bash(`printf x | dd of=data.bin bs=1 seek=${at} conv=notrunc`)];
  const { workspace, goal, finish, stack } = await scenario({
    files: { 'data.bin': original },
    work: turns(change(0), change(1)),
    verdict: inOrder(notMet('More.'), met()),
  });
  const { id } = await finish('it is done');
  expect(bytesIn(join(stack.folderOf(id), 'checkpoints'))).toBeLessThan(2.1e6);
  await goal('restore', '--turn', '1');
  expect(workspace.read('data.bin').slice(0, 3)).toBe('x00');
  await goal('restore', '--turn', '0');
  expect(readFileSync(join(workspace.path, 'data.bin')).equals(original)).toBe(true);
});

test('undo walks back through every restore, and prune names the copies that exist nowhere else', async () => {
  const { workspace, goal, finish } = await scenario({
    files: { 'a.txt': '0\n' },
    work: turns([write('a.txt', '1\n')], [write('a.txt', '2\n')]),
    verdict: inOrder(notMet('More.'), met()),
  });
  const { id } = await finish('it is done');
  workspace.write({ 'a.txt': 'mine\n' });
  await goal('restore', '--turn', '1', '--force');
  await goal('restore', '--turn', '0', '--force');
  expect(workspace.read('a.txt')).toBe('0\n');
  expect((await goal('prune', id)).stdout).toMatch(/a\.txt +\(replaced by a restore/);

  await goal('restore', '--undo');
  expect(workspace.read('a.txt')).toBe('1\n');
  await goal('restore', '--undo');
  expect(workspace.read('a.txt')).toBe('mine\n');
  expect(await goal('restore', '--undo')).toMatchObject(refusal('nothing to undo'));
  expect(await goal('restore', '--turn', '0')).toMatchObject(refusal('a.txt'));
});
