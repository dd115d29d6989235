import { mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { movedEnvironment } from '../../../activities/util/moved-environment.js';
import { usualInstall } from '../../../activities/util/usual-install.js';
import { type Files, Workspace } from '../../support/workspace.js';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'goal-test-')));
afterAll(() => rmSync(root, { recursive: true }));
const folderWith = (files: Files) => new Workspace(root, {}, { files, git: false }).path;

test('paths into the checkout move with it, also through a link, and no others do', () => {
  const checkout = folderWith({ '.venv/bin/python': '' });
  symlinkSync(checkout, join(root, 'link'));
  const env = {
    PATH: `${root}/link/.venv/bin:${checkout}-old/bin:/usr/bin`,
    VIRTUAL_ENV: `${checkout}/.venv`,
    URL: 'http://a/b',
    GIT_DIR: '.git',
  };
  expect(movedEnvironment(env, checkout, '/new')).toEqual({
    PATH: `/new/.venv/bin:${checkout}-old/bin:/usr/bin`,
    VIRTUAL_ENV: '/new/.venv',
    URL: 'http://a/b',
  });
});

test("an outside environment's editable installs are imported from the copy", () => {
  const checkout = folderWith({});
  const VIRTUAL_ENV = folderWith({
    'lib/python3.12/site-packages/a.pth': `${checkout}/src\n/elsewhere\nimport x\n`,
    'lib/python3.12/site-packages/__editable___b_finder.py': `MAPPING = {'b': '${checkout}/b'}\n`,
  });
  expect(movedEnvironment({ VIRTUAL_ENV, PYTHONPATH: '/own' }, checkout, '/new').PYTHONPATH).toBe('/new:/new/src:/own');
});

test('the lock files pick one install for each language, at the top and where the user stands', () => {
  const project = folderWith({ 'pnpm-lock.yaml': '', 'package-lock.json': '', 'api/uv.lock': '' });
  expect(usualInstall(project, project)).toBe('pnpm install --frozen-lockfile');
  expect(usualInstall(project, join(project, 'api'))).toBe(
    '(cd .. && pnpm install --frozen-lockfile) && uv sync --frozen',
  );
  expect(usualInstall(root, root)).toBeUndefined();
});
