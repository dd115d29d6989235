import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { ProtectedFiles } from '../../../activities/evaluate/protect/protected-files.js';
import { scratch } from '../checkpoint/scratch.js';

const FOUND = { '.gitignore': '*.db\n', 'tests/edited': '1', 'tests/gone': '2', 'tests/same': '3', 'tests/x.db': '4' };

test('a pattern that is added later protects its files as the goal found them', async () => {
  const { workspace, checkpoints, write } = scratch({ ...FOUND, first: '5', free: '6' }, { repository: true });
  const folder = { file: (name: string) => join(workspace, '..', name) };
  const open = () => new ProtectedFiles(folder, { workspace, protect: ['first'] }, checkpoints);
  await Promise.all([checkpoints.take('start'), open().atStart()]);
  write({ 'tests/edited': 'other', 'tests/gone': null, 'tests/new': 'new', free: null });

  await open().add(['first', 'tests']);
  expect(await open().changed([])).toEqual(['tests/edited (modified)', 'tests/gone (deleted)', 'tests/new (added)']);

  write({ 'tests/edited': '1', 'tests/gone': '2', 'tests/new': null });
  expect(await open().changed([])).toEqual([]);

  write({ first: 'other', 'tests/same': 'other', 'tests/x.db': 'other' });
  await open().add(['first', 'tests']);
  expect(await open().changed([])).toEqual(['first (modified)', 'tests/same (modified)', 'tests/x.db (modified)']);
});
