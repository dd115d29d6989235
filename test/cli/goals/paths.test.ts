import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { idAndPaths, pathFilter } from '../../../cli/goals/paths.js';
import { newFolder } from '../../worker/stack/scratch.js';

const FILES = ['a.ts', 'src/[id].ts', 'src/deep/b.ts', 'src/c.md', 'src2/d.md'];

test.each([
  ['work', 'src/', FILES.slice(1, 4)],
  ['work', '.', FILES],
  ['work', '*.md', ['src/c.md', 'src2/d.md']],
  ['work/src', '../a.ts', ['a.ts']],
  ['work/src', '[id].ts', ['src/[id].ts']],
  ['work/src', '*.ts', ['src/[id].ts', 'src/deep/b.ts']],
  ['main/src', 'deep', ['src/deep/b.ts']],
  ['main/src', '..', FILES],
  ['main/src', 'ROOT/main/a.ts', ['a.ts']],
  ['main/src', 'ROOT/link/a.ts', ['a.ts']],
  ['.', 'work/src2', ['src2/d.md']],
])('from %s, %s is found in the workspace', (cwd, typed, found) => {
  const root = newFolder();
  for (const folder of ['work/src', 'main/src', 'main/.git']) mkdirSync(join(root, folder), { recursive: true });
  symlinkSync('work', join(root, 'link'));
  const filter = pathFilter(typed.replace('ROOT', root), join(root, cwd), join(root, 'work'));
  expect(FILES.filter((file) => filter.covers(file))).toEqual(found);
});

test('a path outside the workspace, or an empty one, is refused', () => {
  const workspace = newFolder();
  expect(() => pathFilter('../x', workspace, workspace)).toThrow(/outside the goal's workspace/);
  expect(() => pathFilter('', workspace, workspace)).toThrow(/Write \./);
});

test('an id is told from a path, and a word that is both needs --', () => {
  const place = { home: newFolder(), cwd: newFolder() };
  mkdirSync(join(place.home, 'goals', 'db12ef-x'), { recursive: true });
  writeFileSync(join(place.home, 'goals', 'db12ef-x', 'state.json'), '');
  for (const name of ['db', 'facade']) mkdirSync(join(place.cwd, name));

  expect(idAndPaths(place, ['db1', 'db'], false)).toEqual(['db1', ['db']]);
  expect(idAndPaths(place, ['facade', 'x'], false)).toEqual([undefined, ['facade', 'x']]);
  expect(idAndPaths(place, ['abc123'], false)).toEqual(['abc123', []]);
  expect(idAndPaths(place, ['db'], true)).toEqual(['db', []]);
  expect(() => idAndPaths(place, ['db'], false)).toThrow(/`-- db` for the path/);
});
