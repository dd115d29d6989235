import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import {
  askUser,
  bash,
  edit,
  gate,
  jsonOf,
  met,
  read,
  text,
  turns,
  useSteering,
  write,
} from '../../support/steered.js';
import { untilFile } from '../recovery/parts.js';

const steered = useSteering('shared');

const pathsIn = async (run) => (await jsonOf<{ files: { path: string }[] }>(run)).files.map(({ path }) => path);
const sent = ({ body }) => JSON.stringify(body.messages);

test('write and edit refuse a file that has changed since the model saw it, but not for its own commands', async () => {
  const afterRead = gate();
  const steps = [
    read('notes.md'),
    afterRead.hold(write('notes.md', 'model\n')),
    edit('notes.md', 'first', '1'),
    write('unread.md', 'model\n'),
    read('notes.md'),
    bash("sed -i 's/first/one/' notes.md"),
    edit('notes.md', 'one', '1'),
    bash(`touch begun; ${untilFile('go')}`),
    write('notes.md', 'model\n'),
  ];
  const user = await steered({ files: { 'notes.md': 'first\n' }, work: turns(steps) });
  const { workspace } = user;
  await user.start('it is done');
  await afterRead.reached;
  workspace.write({ 'notes.md': 'first\nmine\n', 'unread.md': 'mine\n' });
  afterRead.release();
  await user.eventually('the long command', () => workspace.has('begun'));
  appendFileSync(join(workspace.path, 'notes.md'), 'meanwhile\n');
  workspace.write({ go: '' });
  await user.reach('met');

  const refused = user.results().flatMap((result, at) => (result.includes('nothing was written') ? [at] : []));
  expect(refused).toEqual([1, 2, 3, 8]);
  expect([workspace.read('notes.md'), workspace.read('unread.md')]).toEqual(['1\nmine\nmeanwhile\n', 'mine\n']);
});

test('what the user does during a hold is protected, told to the model, and not laid to the goal', async () => {
  const files = {
    'app.js': 'app\n',
    'lib.js': 'lib\n',
    'old.test.js': "test('old', () => {});\n",
    'spec/a.txt': 'a\n',
  };
  const steps = [
    write('app.js', 'goal\n'),
    askUser('Go on?'),
    bash('git reset --hard && git clean -fd'),
    bash('cat app.js'),
  ];
  const user = await steered({ files, work: turns(steps) });
  const { workspace, goal } = user;
  await user.start('it is done', '--protect', 'spec');
  await user.reach('needs_answer');
  workspace.write({ 'lib.js': 'mine\n', 'ideas.md': 'mine\n', 'spec/a.txt': 'mine\n' });
  rmSync(join(workspace.path, 'old.test.js'));
  await user.order('say', 'Yes.');

  const { pending } = await user.approval(1);
  expect(pending).toMatchObject({ scope: expect.stringMatching(/lib\.js[^]*ideas\.md/) });
  expect(pending?.scope).not.toContain('app.js');
  expect(sent(user.requests()[2])).toMatch(/The user works in this checkout too[^]*ideas\.md.*lib\.js.*old\.test\.js/);
  await user.order('deny');

  expect((await user.reach('met')).aftermath?.changes?.files).toMatchObject([{ path: 'app.js' }]);
  expect(sent(user.requests('verdict')[0])).not.toMatch(/ideas\.md|old\.test\.js|\+mine/);
  expect(await pathsIn(goal('diff', '--json'))).toEqual(['app.js']);
  await user.order('restore', '--turn', '0');
  expect(['app.js', 'lib.js', 'ideas.md'].map((path) => workspace.read(path))).toEqual(['app\n', 'mine\n', 'mine\n']);
  expect(workspace.has('old.test.js')).toBe(false);
});

test('a change while a background process lives is protected, seen by the verdict, and asked about by restore', async () => {
  const serving = gate();
  const steps = [bash('sleep 600 > /dev/null &'), serving.hold(bash('git checkout lib.js')), bash('cat lib.js')];
  const user = await steered({ files: { 'lib.js': 'lib\n' }, work: turns(steps) });
  await user.start('it is done');
  await serving.reached;
  user.workspace.write({ 'lib.js': 'whose\n' });
  serving.release();
  await user.approval(1);
  await user.order('deny');
  await user.reach('met');
  expect(sent(user.requests('verdict')[0])).toContain('+whose');
  expect(await user.goal('restore', '--turn', '0')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('lib.js'),
  });
  expect(user.workspace.read('lib.js')).toBe('whose\n');
});

test.each([
  { when: 'before the turn ends', held: 'work' },
  { when: 'while the evaluator reads', held: 'verdict' },
])("a change of the user's $when makes the evidence stale", async ({ held }) => {
  const { hold, reached, release } = gate();
  const citing = met({ cite: ({ kind }) => kind === 'command' });
  const user = await steered({
    work: turns(
      [bash('cat README.md'), held === 'work' ? hold(text('Done.')) : text('Done.')],
      [bash('cat README.md')],
    ),
    verdict: held === 'verdict' ? hold(citing) : citing,
  });
  await user.start('it is done');
  await reached;
  user.workspace.write({ 'README.md': 'mine\n' });
  release();
  expect(await user.reach('met')).toMatchObject({ turns: 2 });
});

test('in a workspace too large to scan at each step, what a command would hit is saved first', async () => {
  const files = Object.fromEntries(Array.from({ length: 6000 }, (_, n) => [`d${n % 60}/f${n}`, `${n}`]));
  const user = await steered({ files });
  const editing = (contents, then) => () => (user.workspace.write(contents), then);
  user.model.script = {
    work: turns([
      bash('true'),
      editing({ 'd0/f0': 'mine', 'd1/f1': 'also mine' }, bash('echo goal > d0/f0')),
      bash('cat d0/f0'),
    ]),
  };
  await user.start('it is done');
  await user.reach('met');
  expect(await pathsIn(user.goal('diff', '--json'))).toEqual(['d0/f0']);
  await user.order('restore', '--turn', '0');
  expect([user.workspace.read('d0/f0'), user.workspace.read('d1/f1')]).toEqual(['mine', 'also mine']);
});

test('a switch of branch blocks the goal before its next command, unless the goal made it', async () => {
  const [first, second] = [gate(), gate()];
  const commit = (name) => bash(`git commit -q --allow-empty -m ${name}`);
  const steps = [bash('git switch -qc work'), first.hold(commit('one')), second.hold(commit('two'))];
  const user = await steered({ work: turns(steps) });
  const git = (...args) => user.workspace.git(...args);
  await user.start('it is done');

  await first.reached;
  git('switch', '-q', 'main');
  first.release();
  expect((await user.reach('blocked')).reason).toContain('from branch work to branch main');
  git('switch', '-q', 'work');
  await user.order('resume');

  await second.reached;
  git('switch', '-q', 'main');
  second.release();
  await user.reach('blocked');
  expect(git('log', '--format=%s', 'main')).toBe('Start');
  await user.order('resume');
  await user.reach('met');
  expect(['work', 'main'].map((branch) => git('log', '-1', '--format=%s', branch))).toEqual(['one', 'two']);
});

test("the user's unfinished merge blocks the goal, and the goal's own does not", async () => {
  const held = gate();
  const conflict = 'git merge other; git status --short';
  const steps = [bash(conflict), bash('git merge --abort'), held.hold(bash('git commit -qam mine'))];
  const user = await steered({ files: { 'a.txt': 'base\n' }, work: turns(steps) });
  const git = (...args) => user.workspace.git(...args);
  for (const [branch, text] of [
    ['other', 'theirs\n'],
    ['work', 'ours\n'],
  ]) {
    git('switch', '-qc', branch, 'main');
    user.workspace.write({ 'a.txt': text });
    git('commit', '-qam', branch);
  }
  await user.start('it is done');
  await held.reached;
  expect(() => git('merge', 'other')).toThrow('git merge other');
  held.release();
  expect((await user.reach('blocked')).reason).toContain('A merge that the goal did not begin is unfinished');
  git('merge', '--abort');
  await user.order('resume');
  await user.reach('met');
  expect([user.results()[0], git('log', '-1', '--format=%s')]).toEqual([expect.stringContaining('UU a.txt'), 'work']);
});

test('an approval does not cover files that the user added after being asked', async () => {
  const user = await steered({ files: { 'data/a.csv': 'a\n' }, work: turns([bash('rm -rf data')]) });
  await user.start('it is done');
  expect((await user.approval(1)).pending).toMatchObject({ scope: expect.stringContaining('1 file') });
  user.workspace.write({ 'data/late.csv': 'late\n' });
  await user.order('approve');
  expect((await user.approval(2)).pending).toMatchObject({ scope: expect.stringContaining('2 files') });
  expect(user.workspace.has('data/late.csv')).toBe(true);
});

test('what the user saves during a slow command, and the goal then discards, is listed at once', async () => {
  const held = gate();
  const steps = [
    bash(`touch begun; sleep 1; ${untilFile('ideas.md')}; rm begun`),
    bash('git reset --hard && git clean -fd'),
    held.hold(text('Done.')),
  ];
  const user = await steered({ files: { 'lib.js': 'lib\n' }, work: turns(steps) });
  await user.start('it is done');
  await user.eventually('the command', () => user.workspace.has('begun'));
  user.workspace.write({ 'lib.js': 'mine\n', 'ideas.md': 'ideas\n' });
  await held.reached;
  const copies = await jsonOf<{ id: string; path: string }[]>(user.goal('restore', '--copies', '--json'));
  expect(copies.map(({ path }) => path).sort()).toEqual(['ideas.md', 'lib.js']);
  held.release();
  await user.reach('met');
  for (const { id } of copies) await user.order('restore', '--copy', id);
  expect([user.workspace.read('lib.js'), user.workspace.read('ideas.md')]).toEqual(['mine\n', 'ideas\n']);
});

test("removing or overwriting a file of the user's that no checkpoint holds pauses, and status names it", async () => {
  const steps = [
    bash('rm -rf dist debug.log && echo new > data/out.csv && rm data/out.csv'),
    write('data/labels.csv', 'model\n'),
    bash(': > db.sqlite3'),
    bash('rm db.sqlite3 data/labels.csv'),
  ];
  const user = await steered({ files: { '.gitignore': '*.sqlite3\ndata/\ndist/\n*.log\n' }, work: turns(steps) });
  const large = 'x'.repeat(3_000_000);
  user.workspace.write({ 'db.sqlite3': large, 'data/labels.csv': 'a,b\n', 'dist/app.js': '', 'debug.log': large });
  await user.start('it is done');
  for (const number of [1, 2]) {
    await user.approval(number);
    await user.order('deny');
  }
  expect((await user.approval(3)).pending).toMatchObject({ command: 'rm db.sqlite3 data/labels.csv' });
  expect([user.workspace.read('db.sqlite3').length, user.workspace.read('data/labels.csv')]).toEqual([
    large.length,
    'a,b\n',
  ]);
  await user.order('approve');
  await user.reach('met');
  expect((await user.goal('status')).stdout).toMatch(/deleted +data\/labels\.csv\s+deleted +db\.sqlite3/);
});
