import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../../activities/util/user-error.js';
import { changedProtected, snapshotProtected } from '../../../activities/evaluate/protect/digests.js';
import { scratch } from '../checkpoint/scratch.js';

const PATHS = [
  '.env',
  'a.test.js',
  'app/[id]/page.tsx',
  'node_modules/x/x.test.js',
  'src/b.test.js',
  'src/tests/c',
  'tests/.hidden',
  'tests/deep/d\n.py',
  'tests/deep/m.pyc',
];
const TESTS = ['tests/.hidden', 'tests/deep/d\n.py'];

async function protecting(files, globs, prepare = () => {}) {
  const place = scratch(files);
  prepare(place);
  // It is stored as JSON between rounds.
  const snapshot = JSON.parse(JSON.stringify(await snapshotProtected(place.workspace, globs)));
  const changed = async () =>
    (await changedProtected(place.workspace, globs, snapshot)).map(({ kind, path }) => `${kind} ${path}`);
  return { ...place, changed };
}

test.each([
  ['.env', ['.env']],
  ['*.test.js', ['a.test.js', 'src/b.test.js']],
  ['./*.test.js', ['a.test.js']],
  ['tests', ['src/tests/c', ...TESTS]],
  ['./tests/', TESTS],
  ['tests/**', TESTS],
  ['tests/*', TESTS],
  ['WORKSPACE/tests', TESTS],
  ['tests/**/*.py', ['tests/deep/d\n.py']],
  ['{src/tests,tests/deep}/*', ['src/tests/c', 'tests/deep/d\n.py']],
  ['app/[id]/page.tsx', ['app/[id]/page.tsx']],
  ['node_modules/x', ['node_modules/x/x.test.js']],
  ['*.pyc', ['tests/deep/m.pyc']],
  ['absent/*', []],
])('%s', async (glob, expected) => {
  const { workspace } = scratch({ ...Object.fromEntries(PATHS.map((path) => [path, ''])), '.gitignore': '*' });
  const snapshot = await snapshotProtected(workspace, [glob.replace('WORKSPACE', workspace)]);
  expect(Object.keys(snapshot).sort()).toEqual(expected);
});

test.each(['', '../beside', '/elsewhere/x', '!tests'])('%j is refused', async (glob) => {
  await expect(snapshotProtected(scratch().workspace, [glob])).rejects.toThrow(UserError);
});

test('edits, additions, deletions and modes count; a rewrite with the same bytes and caches do not', async () => {
  const { write, at, changed } = await protecting(
    { 't/edit': '1', 't/gone': '1', 't/same': '1', 't/run': '1', ['__proto__']: '1' },
    ['.'],
  );
  write({
    't/edit': '2',
    't/gone': null,
    't/same': '1',
    constructor: '',
    't/__pycache__/x.pyc': '',
    't/.pytest_cache/v': '',
    ['__proto__']: '2',
  });
  fs.chmodSync(at('t/run'), 0o755);
  expect(await changed()).toEqual([
    'modified __proto__',
    'added constructor',
    'modified t/edit',
    'deleted t/gone',
    'modified t/run',
  ]);
});

test('names that are not UTF-8 are told apart', async () => {
  const put = ({ workspace }, name, text) => fs.writeFileSync(Buffer.from(`${workspace}/${name}`, 'latin1'), text);
  const place = await protecting({}, ['*'], (fresh) => ['\xfe', '\xff'].map((name) => put(fresh, name, '1')));
  put(place, '\xfe', '2');
  expect(await place.changed()).toEqual(['modified \\xfe']);
});

test('a FIFO or a link in a file’s place is a change, and blocks nothing', async () => {
  const { write, at, changed } = await protecting({ 't/a': '1', 't/b': '1', copy: '1' }, ['t']);
  write({ 't/a': null, 't/b': null });
  execFileSync('mkfifo', [at('t/a')]);
  fs.symlinkSync('../copy', at('t/b'));
  expect(await changed()).toEqual(['modified t/a', 'modified t/b']);
});

test('links are followed within the workspace, but neither out of it nor in circles', async () => {
  const files = { 'real/a': '1', file: '1', '../outside/b': '1' };
  const { write, changed } = await protecting(files, ['./inner/*', './link', './outer'], ({ at, base }) => {
    fs.symlinkSync('real', at('inner'));
    fs.symlinkSync('.', at('real/circle'));
    fs.symlinkSync('file', at('link'));
    fs.symlinkSync(join(base, 'outside'), at('outer'));
  });
  write({ 'real/a': '2', file: '2', '../outside/b': '2' });
  expect(await changed()).toEqual(['modified inner/a', 'modified link']);
});
