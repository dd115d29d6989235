import fs from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { contentsOf, git, makeHuge, scratch, started } from '../scratch.js';

const ROOMY = { perFileChars: 1e6, totalChars: 1e7 };
const numbered = (count, word) => Array.from({ length: count }, (_, n) => `${word} ${n}\n`).join('');

test('changes count lines, but not of binary or huge files', async () => {
  const { checkpoints, write, at, span } = scratch({
    edit: 'a\nb\nc\n',
    gone: 'a\nb',
    hard: numbered(900, 'old'),
    mode: 'a\n',
  });
  makeHuge(at('huge'));
  await checkpoints.take('start');
  write({ edit: 'a\n-- x\n++ y\nc\n', gone: null, hard: numbered(800, 'new'), binary: '\0', empty: '' });
  fs.chmodSync(at('mode'), 0o755);
  makeHuge(at('huge'), 1);
  const commits = await span();
  const expected = [
    ['binary', 'added', null, null],
    ['edit', 'modified', 2, 1],
    ['empty', 'added', 0, 0],
    ['gone', 'deleted', 0, 2],
    ['hard', 'modified', 800, 900],
    ['huge', 'modified', null, null],
    ['mode', 'modified', 0, 0],
  ];
  expect((await checkpoints.changes(...commits)).map(Object.values)).toEqual(expected);
  expect((await checkpoints.changes(...commits)).map(Object.values)).toEqual(expected);
});

test.each([0, 150])('odd names come through whole, among %i other files', async (others) => {
  const { checkpoints, write, workspace, span } = await started();
  write({ '-rf': '1\n', 'a\nb\tc': '1\n', ':(glob)*': '1\n', é: '1\n', ['__proto__']: '1\n' });
  fs.writeFileSync(Buffer.from(`${workspace}/\xff`, 'latin1'), '1\n');
  for (let n = 0; n < others; n++) write({ [`other/${n}`]: `${n}` });
  const commits = await span();
  const odd = (await checkpoints.changes(...commits)).filter(({ path }) => !path.startsWith('other/'));
  expect(odd).toEqual(
    ['-rf', ':(glob)*', '__proto__', 'a\nb\tc', 'é', '\ufffd'].map((path) => ({
      path,
      kind: 'added',
      added: 1,
      removed: 0,
    })),
  );
  for (const { path } of odd) expect(checkpoints.filesAt(commits[1])(path)).toBe('1\n');
  const [patch] = await checkpoints.patches(...commits, { ...ROOMY, paths: ['a\nb\tc'] });
  expect(patch.text).toBe('--- /dev/null\n+++ "b/a\\nb\\tc"\n@@ -0,0 +1,1 @@\n+1\n');
});

test('patches apply, whoever compared the lines', async () => {
  const before = { easy: numbered(30, 'é'), hard: numbered(900, 'old'), gone: 'a\nb', tail: 'a', crlf: 'a\r\nb\r\n' };
  const { checkpoints, write, span, workspace } = await started(before);
  write({
    easy: before.easy.replace('é 9', 'ü'),
    hard: numbered(900, 'né'),
    gone: null,
    tail: 'a\n',
    crlf: 'a\r\nc\r\n',
    new: 'x',
  });
  const patches = await checkpoints.patches(...(await span()), ROOMY);
  const copy = scratch({ ...before, '../patch': patches.map(({ text }) => text).join('') });
  git(copy.workspace, 'apply', '../patch');
  expect(contentsOf(copy.workspace)).toEqual(contentsOf(workspace));
  expect(patches.filter(({ cut }) => cut)).toEqual([]);
});

test('patches keep to their limits and order, and mark every cut', async () => {
  const { checkpoints, write, span } = await started();
  write({ a: '😀'.repeat(500), b: numbered(200_000, 'line'), c: 'short\n', d: 'late\n', e: 'unasked' });
  const limits = { paths: ['c', 'b', 'absent', 'a', 'd'], perFileChars: 300, totalChars: 500 };
  const patches = await checkpoints.patches(...(await span()), limits);
  expect(patches.map(({ path, text, cut }) => [path, text.length, cut])).toEqual([
    ['c', 45, false],
    ['b', 300, true],
    ['a', 155, true],
    ['d', 0, true],
  ]);
  expect(patches.every(({ text }) => text.isWellFormed())).toBe(true);
});

test('the streamed diff applies, and leaves out what was too large to keep', async () => {
  const before = { text: 'a\n', binary: '\0a', swap: 'file', 'folder/x': 'x', run: '', grows: 'small' };
  const { checkpoints, write, at, span, workspace } = await started(before);
  write({ text: 'b\n', binary: '\0b', swap: null, 'swap/in': 'in', folder: null, 'new\nline': 'x' });
  fs.symlinkSync('text', at('folder'));
  fs.chmodSync(at('run'), 0o755);
  makeHuge(at('grows'));
  const diff = await buffer(checkpoints.streamDiff(...(await span())));
  write({ grows: 'small' });
  const copy = scratch(before);
  fs.writeFileSync(join(copy.base, 'patch'), diff);
  git(copy.workspace, 'apply', '../patch');
  expect(contentsOf(copy.workspace)).toEqual(contentsOf(workspace));
});
