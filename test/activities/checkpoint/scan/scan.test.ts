import fs from 'node:fs';
import { join } from 'node:path';
import { contentsOf, git, scratch, started } from '../scratch.js';

describe.each([true, false])('in a repository: %s', (repository) => {
  test('an edit in a nested repository is a change', async () => {
    const { checkpoints, write, commitAll, changed } = scratch({ 'lib/a': '1' }, { repository });
    commitAll('lib');
    await checkpoints.take('start');
    write({ 'lib/a': '2' });
    expect(await changed()).toEqual(['modified lib/a']);
  });

  test('a nested repository needs no commit', async () => {
    const { write, at, changed } = await started({ a: '1' }, { repository });
    write({ 'lib/b': '1' });
    git(at('lib'), 'init');
    expect(await changed()).toEqual(['added lib/b']);
  });

  test('no config, hook or attribute in the workspace runs a program', async () => {
    const { checkpoints, write, at, base, commitAll, span } = await started({ a: '1\n' }, { repository });
    const [program, mark] = [join(base, 'program'), join(base, 'ran')];
    fs.writeFileSync(program, `#!/bin/sh\ntouch ${mark}\n`, { mode: 0o755 });
    write({
      'lib/b': '1',
      'lib/.gitignore': '*.log',
      'lib/x.log': '',
      '.gitattributes': '* filter=x diff=x',
      a: '2\n',
    });
    commitAll('lib');
    for (const folder of repository ? ['lib', '.'] : ['lib']) {
      for (const key of ['core.fsmonitor', 'filter.x.clean', 'filter.x.smudge', 'diff.x.textconv', 'diff.external']) {
        git(at(folder), 'config', key, program);
      }
    }
    let diff = '';
    for await (const chunk of checkpoints.streamDiff(...(await span()))) diff += chunk;
    await checkpoints.restore({ checkpoint: 'start' });
    expect(diff).toContain('-1\n+2\n');
    expect(fs.existsSync(mark)).toBe(false);
  });

  test('rewriting .gitignore neither shows nor loses what was ignored', async () => {
    const { checkpoints, write, read, changed } = await started(
      { '.gitignore': '.env\ndata/', '.env': 'KEY=1', 'data/db': 'rows' },
      { repository },
    );
    write({ '.gitignore': '' });
    expect(await changed()).toEqual(['modified .gitignore']);
    await checkpoints.restore({ checkpoint: 'start' });
    expect([read('.env'), read('data/db')]).toEqual(['KEY=1', 'rows']);
  });

  test('a new ignore rule hides no change to a known file, even from a new process', async () => {
    const { checkpoints, write, open, start } = await started({ 'src/a': '1' }, { repository });
    write({ later: '1' });
    await checkpoints.take('turn-1');
    write({ '.gitignore': '*', 'src/a': '2', later: '2', unseen: '' });
    const changes = await checkpoints.changes(start.commit, (await open().take('turn-2')).commit);
    expect(changes.map(({ kind, path }) => `${kind} ${path}`)).toEqual([
      'added .gitignore',
      'added later',
      'modified src/a',
    ]);
  });

  test('dependencies and caches stay out, and whatever hides a folder shows', async () => {
    const { write, changed } = await started({}, { repository });
    write({ 'node_modules/x/i.js': '', 'a/__pycache__/m.pyc': '', 'target/CACHEDIR.TAG': '', 'target/debug/x': '' });
    write({ 'hidden/.gitignore': '*', 'hidden/conftest.py': '' });
    expect(await changed()).toEqual(['added hidden/.gitignore', 'added target/CACHEDIR.TAG']);
  });
});

test('tracked files count though a rule matches them', async () => {
  const { checkpoints, workspace, write, changed } = scratch(
    { '.gitignore': 'dist\n', 'dist/a/kept': '1', 'dist/a/not': '1' },
    { repository: true },
  );
  git(workspace, 'add', '-f', 'dist/a/kept');
  await checkpoints.take('start');
  write({ 'dist/a/kept': '2', 'dist/a/not': '2', 'dist/new': '1', 'node_modules/vendored': '1' });
  git(workspace, 'add', '-f', 'dist/new', 'node_modules');
  expect(await changed()).toEqual(['modified dist/a/kept', 'added dist/new', 'added node_modules/vendored']);
});

test('info/exclude and the user’s ignore file hold as they were at the start', async () => {
  const { checkpoints, workspace, write, changed, base } = scratch({ '../global': '*.mine\n' }, { repository: true });
  git(workspace, 'config', 'core.excludesFile', join(base, 'global'));
  write({ '.git/info/exclude': '*.local\n' });
  await checkpoints.take('start');
  write({ '.git/info/exclude': '*.py\n', 'a.local': '', 'a.mine': '', 'conftest.py': '' });
  expect(await changed()).toEqual(['added conftest.py']);
});

test('ignore rules mean what they mean to git', async () => {
  const names = [
    'a.log',
    'keep.log',
    'top',
    'build/x',
    'docs/x.html',
    'docs/deep/x.html',
    'A.LOG',
    '#x',
    'sp ace',
    '...',
  ];
  const files = ['', 'sub/', 'sub/in/', 'o[d]d*/', '!é/'].flatMap((folder) =>
    names.map((name) => [folder + name, name]),
  );
  const { workspace, start } = await started(
    {
      ...Object.fromEntries(files),
      '.gitignore': '\ufeff*.log\r\n/top\nbuild/\n# note\n\n\\#x\nsp ace  \n',
      'sub/.gitignore': '!keep.log\n!build/\ndocs/*.html\n/\n!\n',
      'o[d]d*/.gitignore': '/top\n**/deep\n',
      '!é/.gitignore': 'docs/ \n',
    },
    { repository: true },
  );
  expect(start.tree).toBe(git(workspace, 'rev-parse', 'HEAD^{tree}').trim());
});

test('the user’s .git is never written', async () => {
  const { checkpoints, write, at } = scratch({ a: '1', '.gitignore': 'b', b: '' }, { repository: true });
  const before = contentsOf(at('.git'));
  await checkpoints.take('start');
  write({ a: '2' });
  await checkpoints.restore({ checkpoint: 'start' });
  expect(contentsOf(at('.git'))).toEqual(before);
});
