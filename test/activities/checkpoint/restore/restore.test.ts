import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { UserError } from '../../../../activities/util/user-error.js';
import { contentsOf, git, makeHuge, scratch, started, UNDO } from '../scratch.js';

test('any workspace can be restored from any other, and the restore undone', async () => {
  const path = fc.array(fc.constantFrom('a', 'a.b', '-c', 'd\n', '\xff'), { minLength: 1, maxLength: 3 });
  const kind = fc.constantFrom('file', 'program', 'link', 'folder', 'nothing');
  const edits = fc.array(fc.tuple(path, kind, fc.constantFrom('a', '..', 'two\n')), { maxLength: 8 });
  const apply = (workspace, steps) => {
    for (const [names, what, content] of steps) {
      const raw = (depth) => Buffer.from(join(workspace, ...names.slice(0, depth)), 'latin1');
      for (let depth = 1; depth <= names.length; depth++) {
        const stats = fs.lstatSync(raw(depth), { throwIfNoEntry: false });
        const isLast = depth === names.length;
        if (stats && !stats.isDirectory()) fs.unlinkSync(raw(depth));
        else if (stats && isLast) fs.rmSync(raw(depth), { recursive: true });
        if (!isLast || what === 'folder') fs.mkdirSync(raw(depth), { recursive: true });
      }
      if (what === 'link') fs.symlinkSync(content, raw());
      if (what === 'file' || what === 'program')
        fs.writeFileSync(raw(), content, { mode: what === 'file' ? 0o644 : 0o755 });
    }
  };
  const property = fc.asyncProperty(edits, edits, async (first, second) => {
    const { checkpoints, workspace, base } = scratch();
    apply(workspace, first);
    const before = contentsOf(workspace);
    await checkpoints.take('start');
    apply(workspace, second);
    await checkpoints.take('turn-1');
    const after = contentsOf(workspace);
    const { kept } = await checkpoints.restore({ checkpoint: 'start' });
    expect({ kept, contents: contentsOf(workspace) }).toEqual({ kept: [], contents: before });
    await checkpoints.restore(UNDO);
    expect(contentsOf(workspace)).toEqual(after);
    expect(fs.readdirSync(base)).toEqual(['checkpoints', 'workspace']);
  });
  await fc.assert(property, { seed: 7, numRuns: 40 });
});

// These two can fail only on a disk that ignores case, as on macOS.
test('a rename that changed only the case is taken back', async () => {
  const { checkpoints, workspace, at } = await started({ 'readme.md': 'text' });
  fs.renameSync(at('readme.md'), at('README.md'));
  await checkpoints.take('turn-1');
  expect((await checkpoints.restore({ checkpoint: 'start' })).kept).toEqual([]);
  expect(contentsOf(workspace)).toEqual(['readme.md: text']);
  await checkpoints.restore(UNDO);
  expect(contentsOf(workspace)).toEqual(['README.md: text']);
});

test("a file of the user's is not replaced by one whose name differs only in case", async () => {
  const { checkpoints, workspace, write } = await started({ 'readme.md': 'old' });
  write({ 'readme.md': null });
  checkpoints.timeline.begin('user');
  await checkpoints.scan({ by: 'goal' });
  await checkpoints.take('turn-1');
  write({ 'README.md': 'mine' });
  await checkpoints.restore({ checkpoint: 'start' }, 'all');
  expect(contentsOf(workspace)).toContain('README.md: mine');
});

test('it says what it changed, and that commits stay', async () => {
  const { checkpoints, write, commitAll } = await started({ a: '1\n' }, { repository: true });
  write({ a: '2\n', b: 'new\n' });
  commitAll();
  expect(await checkpoints.restore({ checkpoint: 'start' })).toEqual({
    checkpoint: 'start',
    undo: 'undo-1',
    changes: [
      { path: 'a', kind: 'modified', added: 1, removed: 1 },
      { path: 'b', kind: 'deleted', added: 0, removed: 1 },
    ],
    kept: [],
    refsMoved: true,
  });
  expect(await checkpoints.restore(UNDO)).toMatchObject({ checkpoint: 'undo-1', refsMoved: false });
});

test('an unknown name changes nothing and names the choices', async () => {
  const { checkpoints } = await started();
  await expect(checkpoints.restore({ checkpoint: 'turn-9' })).rejects.toThrow(UserError);
  await expect(checkpoints.restore({ checkpoint: 'turn-9' })).rejects.toThrow(/turn-9.*start/);
  expect(await checkpoints.names()).toEqual(['start']);
});

test('the worker notices a restore by another process', async () => {
  const { checkpoints, open, write, start } = await started({ a: '1' });
  write({ a: '2' });
  await checkpoints.take('turn-1');
  await open().restore({ checkpoint: 'start' });
  expect(await checkpoints.take('turn-2')).toMatchObject({ tree: start.tree, changedAt: expect.any(Number) });
});

test('a deleted workspace comes back, with its small ignored files and its privacy', async () => {
  const { checkpoints, workspace, at } = scratch({ '.gitignore': '.env', '.env': 'KEY=1', 'keys/id': 'secret' });
  fs.chmodSync(at('.env'), 0o600);
  fs.chmodSync(at('keys/id'), 0o600);
  fs.chmodSync(at('keys'), 0o700);
  const before = contentsOf(workspace);
  await checkpoints.take('start');
  fs.rmSync(workspace, { recursive: true });
  await checkpoints.restore({ checkpoint: 'start' });
  expect(contentsOf(workspace)).toEqual(before);
  expect(['.env', 'keys/id', 'keys'].map((path) => fs.statSync(at(path)).mode & 0o777)).toEqual([0o600, 0o600, 0o700]);
});

describe('ignored files', () => {
  const files = { '.gitignore': '.env\n*.log\ndata/', '.env': 'old', 'data/db': 'rows' };

  test('a small one is put back as at the start, and that can be undone', async () => {
    const { checkpoints, write, read } = await started(files);
    write({ '.env': 'new' });
    await checkpoints.take('turn-1');
    await checkpoints.restore({ checkpoint: 'turn-1' });
    expect(read('.env')).toBe('new');
    await checkpoints.restore({ checkpoint: 'start' });
    expect(read('.env')).toBe('old');
    await checkpoints.restore(UNDO);
    expect(read('.env')).toBe('new');
  });

  test('one that is put back keeps its permissions', async () => {
    const { checkpoints, write, at } = scratch(files);
    fs.chmodSync(at('.env'), 0o644);
    await checkpoints.take('start');
    write({ '.env': 'new' });
    await checkpoints.restore({ checkpoint: 'start' });
    expect(fs.statSync(at('.env')).mode & 0o777).toBe(0o644);
  });

  test('none is deleted for having been added to git since', async () => {
    const { checkpoints, workspace, read } = await started(files, { repository: true });
    git(workspace, 'add', '-f', '.env', 'data');
    await checkpoints.take('turn-1');
    const { kept } = await checkpoints.restore({ checkpoint: 'start' });
    expect([read('.env'), read('data/db')]).toEqual(['old', 'rows']);
    expect(kept).toEqual([{ path: 'data/db', reason: expect.stringContaining('ignored') }]);
  });

  test('one that a restore uncovers is not deleted by the undo', async () => {
    const { checkpoints, write, read } = await started();
    write({ '.gitignore': 'notes', notes: 'mine' });
    await checkpoints.restore({ checkpoint: 'start' });
    await checkpoints.restore(UNDO);
    expect(read('notes')).toBe('mine');
  });

  test('one that was moved into sight is kept, though a renamed file goes back', async () => {
    const { checkpoints, at, write, read } = scratch({ ...files, code: 'one' });
    await setTimeout(50);
    await checkpoints.take('start');
    fs.renameSync(at('data'), at('moved'));
    fs.renameSync(at('code'), at('renamed'));
    write({ renamed: 'two' });
    expect((await checkpoints.restore({ checkpoint: 'start' })).kept.map(({ path }) => path)).toEqual(['moved/db']);
    expect([read('moved/db'), read('code'), fs.existsSync(at('renamed'))]).toEqual(['rows', 'one', false]);
  });

  test('a folder that holds one is not replaced by a file', async () => {
    const { checkpoints, write, read } = await started({ ...files, spot: 'file' });
    write({ spot: null, 'spot/run.log': 'mine' });
    expect((await checkpoints.restore({ checkpoint: 'start' })).kept).toEqual([
      { path: 'spot', reason: expect.stringContaining('folder') },
    ]);
    expect(read('spot/run.log')).toBe('mine');
  });

  test('one in the way is saved before it is overwritten', async () => {
    const { checkpoints, write, read, open } = await started();
    write({ notes: 'first' });
    await checkpoints.take('turn-1');
    write({ notes: null });
    await checkpoints.take('turn-2');
    write({ '.gitignore': 'notes', notes: 'mine' });
    await checkpoints.take('turn-3');
    await open().restore({ checkpoint: 'turn-1' });
    expect(read('notes')).toBe('first');
    await open().restore(UNDO);
    expect(read('notes')).toBe('mine');
  });
});

test('a file too large to keep is never deleted or overwritten', async () => {
  const { checkpoints, at } = scratch({ grows: 'small' });
  makeHuge(at('model'));
  await checkpoints.take('start');
  fs.renameSync(at('model'), at('moved'));
  makeHuge(at('grows'));
  const { kept, changes } = await checkpoints.restore({ checkpoint: 'start' });
  expect({ kept: kept.map(({ path }) => path), changes }).toEqual({ kept: ['grows', 'model', 'moved'], changes: [] });
  expect(['grows', 'moved'].map((path) => fs.statSync(at(path)).size)).toEqual([40 * 2 ** 20, 40 * 2 ** 20]);
});

test('nothing is written through a planted link', async () => {
  const files = { '.gitignore': '.env', 'src/a': 'in', 'conf/.env': 'in', soft: 'in', hard: 'in' };
  const { checkpoints, write, at, workspace } = await started({
    ...files,
    '../outside/a': 'out',
    '../outside/.env': 'out',
  });
  const before = contentsOf(workspace);
  const outside = join(dirname(workspace), 'outside');
  write({ src: null, conf: null, soft: null, hard: null, '.gitignore': '*' });
  for (const folder of ['src', 'conf']) fs.symlinkSync(outside, at(folder));
  fs.symlinkSync(join(outside, 'a'), at('soft'));
  fs.linkSync(join(outside, 'a'), at('hard'));
  await checkpoints.take('turn-1');
  const { kept } = await checkpoints.restore({ checkpoint: 'start' });
  expect(contentsOf(outside)).toEqual(['.env: out', 'a: out']);
  expect(kept.map(({ path }) => path)).toEqual(['conf/.env', 'conf']);
  expect(contentsOf(workspace)).toEqual(expect.arrayContaining(before.filter((entry) => !entry.startsWith('conf'))));
});
