import { existsSync, readlinkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { bash, gate, inOrder, jsonOf, met, notMet, text, turns, useStack, write } from '../../support/e2e.js';
import { CHECK, FIX, PROJECT } from './project.js';

const scenario = useStack('shared');

const refusal = (words: string) => ({ exitCode: 2, stdout: '', stderr: expect.stringContaining(words) });

test('diff, report, restore, its undo and verify agree on a goal that is met', async () => {
  const { goal, finish, status, workspace } = await scenario({
    files: { ...PROJECT, '.gitignore': '.env\n' },
    work: turns([write('notes.md', 'A plan.\n'), bash(': > .gitignore')], [FIX, bash('git commit -qam Fix')]),
    verdict: inOrder(notMet('Ask @someone | <b>'), met()),
  });
  workspace.write({ '.env': 'MINE=1\n' });
  const { usage } = await finish('the tests pass', ...CHECK);

  const { files } = await jsonOf<{ files: object[] }>(goal('diff', '--turn', '2', '--json'));
  expect(files).toEqual([{ path: 'sum.sh', kind: 'modified', added: 1, removed: 1 }]);
  expect((await goal('diff')).stdout).toMatch(/\+A plan\.[^]*\+echo \$\(\(\$1 \+/);
  expect(await goal('diff', '--turn', '3')).toMatchObject(refusal('from 0 to 2'));

  const { stdout: report } = await goal('report');
  for (const part of [
    '> the tests pass',
    '**The goal was met** (`met`) after 2 turns',
    '- [x] **C1** The condition holds. (E1',
    '**E1** check 1, `sh check.sh`: passed',
    '| `sh check.sh` | failed (exit 1) | passed |',
    '| 1 | not met | 0 of 1 | Ask `@someone` \\| \\<b\\> |',
    '| `notes.md` | added | +1 -0 |',
    '## Usage',
  ]) {
    expect(report).toContain(part);
  }

  expect((await goal('restore', '--turn', '0')).stdout).toContain('Commits and branches have moved');
  expect([workspace.read('sum.sh'), workspace.read('.env'), workspace.has('notes.md')]).toEqual([
    PROJECT['sum.sh'],
    'MINE=1\n',
    false,
  ]);
  expect(await goal('verify')).toMatchObject({ exitCode: 8, stdout: expect.stringContaining('failed (exit 1)') });
  await goal('restore', '--undo');
  expect(await jsonOf(goal('verify', '--json'))).toMatchObject({ met: true });
  expect(await status()).toMatchObject({ state: 'met', turns: 2, usage });
});

test('huge, binary and oddly named files, links and nested repositories, in a folder without git', async () => {
  const odd = '-a "b"\n\u001b[31m|é.txt';
  const make =
    'head -c 40000000 /dev/zero > huge; ln -s ../nowhere link; git init -q nested; echo new > nested/file; printf "\\0\\1" > image';
  const { goal, finish, workspace } = await scenario({
    git: false,
    files: { [odd]: 'old\n', image: new Uint8Array([0, 255]) },
    work: turns([write(odd, 'new\n'), bash(make)]),
  });
  expect(await finish('it works')).toMatchObject({ state: 'met' });
  const { files } = await jsonOf<{ files: { path: string }[] }>(goal('diff', '--json'));
  expect(files.map(({ path }) => path).sort()).toEqual([odd, 'huge', 'image', 'link', 'nested/file']);
  expect((await goal('report')).stdout).not.toContain('\u001b');

  expect(await jsonOf(goal('restore', '--turn', '0', '--json'))).toMatchObject({ kept: [{ path: 'huge' }] });
  expect([workspace.read(odd), workspace.has('nested/file'), workspace.has('huge')]).toEqual(['old\n', false, true]);
  await goal('restore', '--undo');
  expect([workspace.read('image'), readlinkSync(join(workspace.path, 'link'))]).toEqual(['\0\u0001', '../nowhere']);
});

test('a workspace deleted mid-goal blocks it, and is rebuilt by restore', async () => {
  const secondTurn = gate();
  const run = await scenario({
    work: turns([write('work.txt', 'kept\n')], [secondTurn.hold(text('Done.'))]),
    verdict: inOrder(notMet('More.'), met()),
  });
  const { id } = await run.start('it works');
  await secondTurn.reached;
  const goal = (...args: string[]) => run.goalWith({ cwd: run.stack.root }, ...args, id);
  expect(await goal('restore', '--turn', '0')).toMatchObject(refusal('goal pause'));
  expect(await goal('verify')).toMatchObject(refusal('goal pause'));

  rmSync(run.workspace.path, { recursive: true });
  secondTurn.release();
  expect(await goal('watch')).toMatchObject({ exitCode: 7, stdout: expect.stringContaining('is gone') });
  expect((await goal('report')).stdout).toMatch(/The goal is blocked[^]*Turn 2 has no verdict/);
  expect(await goal('verify')).toMatchObject(refusal('goal restore'));
  expect(existsSync(run.workspace.path)).toBe(false);

  await goal('restore', '--turn', '1');
  await goal('resume');
  await run.until('met');
  expect(run.workspace.read('work.txt')).toBe('kept\n');
});
