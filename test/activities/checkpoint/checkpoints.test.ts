import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { openCheckpoints } from '../../../activities/checkpoint/checkpoints.js';
import { UserError } from '../../../activities/util/user-error.js';
import { git, makeHuge, scratch, started, withoutGit } from './scratch.js';

const many = (count, text = 'file') =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`d${n % 7}/f${n}.txt`, `${text} ${n}\n`.repeat(n + 1)]));

describe('taking', () => {
  test('start stays, other names move, and names come oldest first', async () => {
    const { checkpoints, write, start } = await started({ a: '1' });
    write({ a: '2' });
    expect(await checkpoints.take('start')).toEqual(start);
    const first = await checkpoints.take('turn-2');
    await checkpoints.take('turn-10');
    write({ a: '3' });
    const second = await checkpoints.take('turn-2');
    expect(second.tree).not.toBe(first.tree);
    expect(await checkpoints.find('turn-2')).toEqual(second);
    expect(await checkpoints.names()).toEqual(['start', 'turn-10', 'turn-2']);
    expect(await checkpoints.find('../../HEAD')).toBeUndefined();
  });

  test.each([3, 300])('git finds the store sound and the tree equal to its own, with %i files', async (count) => {
    const files = { ...many(count), 'd1.txt': 'sorts before d1/', 'd1-x/é': '', big: 'x'.repeat(300_000) };
    const { folder, workspace, start, open } = await started(files, { repository: true });
    expect(start.tree).toBe(git(workspace, 'rev-parse', 'HEAD^{tree}').trim());
    git(folder, 'fsck', '--full', '--strict');
    expect(git(folder, 'show', 'start:d2/f2.txt')).toBe(files['d2/f2.txt']);
    for (const [path, text] of Object.entries(files)) expect(open().filesAt(start.commit)(path)).toBe(text);
  });

  test('two takers of start agree', async () => {
    const { open } = scratch(many(100));
    const [one, two] = await Promise.all([open().take('start'), open().take('start')]);
    expect(one).toEqual(two);
  });

  test.each([['HEAD', 'refs'], ['refs'], ['refs', 'config', 'HEAD', 'index']])(
    'start survives a kill before %s',
    async (...unwritten) => {
      const { folder, open, start } = await started(many(100));
      const index = fs.readdirSync(join(folder, 'objects/pack')).find((name) => name.endsWith('.idx'));
      fs.writeFileSync(join(folder, 'HEAD'), 'ref: refs/heads/none\n');
      for (const name of unwritten)
        fs.rmSync(join(folder, name === 'index' ? `objects/pack/${index}` : name), { recursive: true });
      for (const name of ['half.draft', 'HEAD.lock', 'index.lock', 'seen.jsonl'])
        fs.writeFileSync(join(folder, name), '{"');
      const again = await open().take('start');
      expect(again.tree).toBe(start.tree);
      expect(open().filesAt(again.commit)('d0/f0.txt')).toBe('file 0\n');
    },
  );

  test('an edit that keeps the size and the modification time is seen', async () => {
    const { checkpoints, write, at, changed } = await started({ a: 'one' });
    fs.utimesSync(at('a'), 1000, 1000);
    await setTimeout(50);
    await checkpoints.take('turn-1');
    write({ a: 'two' });
    fs.utimesSync(at('a'), 1000, 1000);
    expect(await changed('turn-2')).toEqual(['modified a']);
  });

  test('a new process is not misled by the saved statuses', async () => {
    const { checkpoints, open, write, folder, start } = await started(many(1001, ''));
    expect(fs.existsSync(join(folder, 'seen.jsonl'))).toBe(true);
    write({ 'd0/f0.txt': 'new', 'd1/f1.txt': null });
    const now = await open().peek();
    expect((await checkpoints.changes(start.commit, now.commit)).map(({ kind }) => kind)).toEqual([
      'modified',
      'deleted',
    ]);
  });

  test('peek names nothing and leaves the next checkpoint its changes', async () => {
    const { checkpoints, open, write } = await started({ a: '1' });
    write({ a: '2' });
    const peeked = await open().peek();
    expect(await checkpoints.names()).toEqual(['start']);
    expect(await checkpoints.take('turn-1')).toMatchObject({ tree: peeked.tree, changedAt: expect.any(Number) });
  });

  test('a missing workspace is an error, not an empty checkpoint', async () => {
    const { checkpoints, workspace } = await started({ a: '1' });
    fs.rmSync(workspace, { recursive: true });
    await expect(checkpoints.take('turn-1')).rejects.toThrow(UserError);
    await expect(checkpoints.peek()).rejects.toThrow(/workspace .* is missing/);
    expect(await checkpoints.names()).toEqual(['start']);
  });

  test('our own state is left out when it lies in the workspace', async () => {
    const { workspace, at, write, read } = scratch({ a: '1', 'home/journal': 'one' });
    const checkpoints = openCheckpoints({ workspace, folder: at('store'), home: at('home') });
    const start = await checkpoints.take('start');
    write({ 'home/journal': 'two' });
    expect((await checkpoints.take('turn-1')).tree).toBe(start.tree);
    await checkpoints.restore({ checkpoint: 'start' });
    expect(read('home/journal')).toBe('two');
  });

  test('close ends what is under way, and a later call starts afresh', async () => {
    const { checkpoints } = scratch(many(300));
    const taking = checkpoints.take('start').catch((error) => error.name);
    await checkpoints.close();
    expect(await taking).toBe('AbortError');
    await checkpoints.take('start');
    expect(await checkpoints.names()).toEqual(['start']);
  });

  test('an ordinary round needs no subprocess', async () => {
    const { checkpoints, write, span } = await started(
      { ...many(100), '.gitignore': '*.log', 'a.log': '' },
      { repository: true },
    );
    write({ 'd0/f0.txt': 'changed\n', new: 'new\n', 'd1/f1.txt': null });
    await withoutGit(async () => {
      const commits = await span();
      expect(await checkpoints.changes(...commits)).toHaveLength(3);
      expect(await checkpoints.patches(...commits, { perFileChars: 999, totalChars: 9999 })).toHaveLength(3);
    });
  });
});

describe('changedAt', () => {
  const ctime = (path) => fs.lstatSync(path).ctimeMs;

  test('is the change time, which touch cannot set back, and null when nothing differs', async () => {
    const { checkpoints, write, at, start } = await started({ a: '1', b: '1' });
    write({ a: '2' });
    fs.utimesSync(at('a'), 1, 1);
    await setTimeout(20);
    write({ b: '1' });
    expect(start.changedAt).toBeNull();
    expect((await checkpoints.take('turn-1')).changedAt).toBe(ctime(at('a')));
    expect((await checkpoints.take('turn-2')).changedAt).toBeNull();
  });

  test('outlives a retry of the same checkpoint', async () => {
    const { checkpoints, write, open } = await started({ a: '1' });
    write({ a: '2' });
    const { changedAt } = await checkpoints.take('turn-1');
    expect((await open().take('turn-1')).changedAt).toBe(changedAt);
  });

  test('covers a deletion, and old files that came with their folder', async () => {
    const { checkpoints, write, at, base } = await started({ 'src/a': '1', 'src/b': '1', '../outside/old': '1' });
    await setTimeout(50);
    write({ 'src/a': null });
    expect((await checkpoints.take('turn-1')).changedAt).toBe(ctime(at('src')));
    await setTimeout(20);
    fs.renameSync(join(base, 'outside'), at('src/moved'));
    expect((await checkpoints.take('turn-2')).changedAt).toBeGreaterThanOrEqual(ctime(at('src')));
  });
});

describe('refs', () => {
  test('are empty without a repository', async () => {
    expect((await started({ a: '1' })).start.refs).toBe('');
  });

  test('move with a commit, a tag and a switch, but not with packing', async () => {
    const { checkpoints, workspace, start } = await started({ a: '1' }, { repository: true });
    const after = async (...args) => {
      git(workspace, ...args);
      return (await checkpoints.peek()).refs;
    };
    expect(await after('pack-refs', '--all')).toBe(start.refs);
    const moved = [
      await after('commit', '--allow-empty', '-m', 'x'),
      await after('tag', 'v1'),
      await after('switch', '--detach'),
    ];
    expect(new Set([start.refs, ...moved]).size).toBe(4);
  });

  test('are followed from a worktree', async () => {
    const { workspace, base, folder } = scratch({ a: '1' }, { repository: true });
    const worktree = join(base, 'worktree');
    git(workspace, 'worktree', 'add', worktree);
    const checkpoints = openCheckpoints({ folder, workspace: worktree });
    const start = await checkpoints.take('start');
    git(worktree, 'commit', '--allow-empty', '-m', 'x');
    expect((await checkpoints.peek()).refs).not.toBe(start.refs);
    expect(checkpoints.filesAt(start.commit)('.git')).toBeUndefined();
  });
});

describe('odd files', () => {
  test('read gives text alone', async () => {
    const { checkpoints, at } = scratch({ 'd/text': 'é', binary: 'a\0b', long: 'x'.repeat(2 ** 20 + 1) });
    makeHuge(at('huge'));
    const { commit } = await checkpoints.take('start');
    expect(checkpoints.filesAt(commit)('d/text')).toBe('é');
    for (const path of ['binary', 'long', 'huge', 'd', 'absent', 'd/text/below']) {
      expect(checkpoints.filesAt(commit)(path)).toBeUndefined();
    }
  });

  test('a FIFO blocks nothing, even in the place of .gitignore or a ref', async () => {
    const { at, changed } = await started({ a: '1' }, { repository: true });
    execFileSync('mkfifo', [at('pipe'), at('.gitignore'), at('.git/packed-refs'), at('.git/refs/heads/pipe')]);
    expect(await changed()).toEqual([]);
  });

  test('a symlink is saved, not what it leads to', async () => {
    const { checkpoints, at, base, span } = await started({ '../secrets/key': 'secret' });
    fs.symlinkSync(join(base, 'secrets'), at('folder'));
    const [, commit] = await span();
    expect(checkpoints.filesAt(commit)('folder')).toBe(join(base, 'secrets'));
    expect(checkpoints.filesAt(commit)('folder/key')).toBeUndefined();
  });

  test('an unreadable file or folder is noticed, and left alone by a restore', async () => {
    const { checkpoints, at, base, span, read } = await started({ locked: 'mine', 'shut/in': 'mine' });
    execFileSync('chmod', ['-R', 'a+rwX', base]);
    fs.chmodSync(at('locked'), 0);
    fs.chmodSync(at('shut'), 0o444);
    // Root can read anything.
    const isRoot = process.geteuid() === 0;
    if (isRoot) process.seteuid(65534);
    try {
      expect(await checkpoints.changes(...(await span()))).toContainEqual({
        path: 'locked',
        kind: 'modified',
        added: null,
        removed: null,
      });
      expect((await checkpoints.restore({ checkpoint: 'start' })).kept.map(({ path }) => path)).toEqual([
        'locked',
        'shut',
        'shut/in',
      ]);
    } finally {
      if (isRoot) process.seteuid(0);
      for (const path of ['locked', 'shut']) fs.chmodSync(at(path), 0o700);
    }
    await checkpoints.restore({ checkpoint: 'turn-1' });
    expect([read('locked'), read('shut/in')]).toEqual(['mine', 'mine']);
  });
});

test('existedAtStart knows files, folders and ignored things, whatever happened since', async () => {
  const { checkpoints, at, write } = scratch(
    { 'src/a': '', '.gitignore': 'data\n.env', '.env': '', 'data/old': '' },
    { repository: true },
  );
  fs.mkdirSync(at('empty'));
  await setTimeout(20);
  await checkpoints.take('start');
  await setTimeout(20);
  write({ 'src/a': null, '.env': null });
  write({ 'src/a': 'again', '.env': 'again', 'src/b': '', 'data/new': '', 'empty/new': '' });
  const [old, fresh] = [
    ['', 'src', 'src/a', '.env', 'data', 'data/old', 'empty', '.git', '.git/HEAD'],
    ['src/b', 'data/new', 'empty/new', 'absent'],
  ];
  const answers = await Promise.all([...old, ...fresh].map((path) => checkpoints.existedAtStart(at(path))));
  expect([...old, ...fresh].filter((_, n) => answers[n])).toEqual(old);
});
