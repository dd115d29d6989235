import { existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { MODEL_KEY, put, scene } from '../shell/scene.js';

function tools(contents = {}, changes = () => ({})) {
  const place = scene();
  const { workspace } = place;
  for (const [name, content] of Object.entries(contents)) put(join(workspace, name), content);
  const { files, say } = place.open(changes(place));
  return {
    ...place,
    say,
    read: (path, range = {}) => files.read({ path, ...range }, workspace),
    write: (path, content) => files.write({ path, content }, workspace),
    edit: (path, old_text, new_text, replace_all) => files.edit({ path, old_text, new_text, replace_all }, workspace),
    search: (pattern, path) => files.search({ pattern, path }, workspace),
    onDisk: (path, encoding = 'utf8') => readFileSync(join(workspace, path), encoding),
  };
}
const ok = (text) => ({ isError: false, text: expect.stringContaining(text) });
const failed = (text) => ({ isError: true, text: expect.stringContaining(text) });

describe('read', () => {
  test('numbers lines, and gives the next offset when cut', async () => {
    const { read } = tools({ a: 'one\r\ntwo\nthree' });
    expect((await read('a')).text).toBe('1\tone\n2\ttwo\n3\tthree');
    expect((await read('a', { offset: 2, limit: 1 })).text).toBe('2\ttwo\n[There is more. Read on with offset 3.]');
    expect(await read('a', { offset: 4 })).toEqual(failed('ends at 3'));
    expect(await read('a', { offset: -1 })).toEqual(failed('offset must'));
    expect(await read('a', { limit: 0 })).toEqual(failed('limit must'));
  });

  test('pages through a large file without losing a line', async () => {
    const lines = Array.from({ length: 20_000 }, (_, index) => `é😀 ${index}`);
    const { read } = tools({ a: `${lines.join('\n')}\n` });
    const seen = [];
    for (let offset = 1; offset; ) {
      const { text } = await read('a', { offset });
      expect(text.length).toBeLessThan(30_100);
      seen.push(...text.match(/(?<=\t).*/g));
      offset = Number(/offset (\d+)/.exec(text)?.[1]);
    }
    expect(seen).toEqual(lines);
  });

  test('redacts before it cuts a long line', async () => {
    const { read } = tools({ a: `${'.'.repeat(1990)}${MODEL_KEY}${'.'.repeat(1 << 20)}\nnext` });
    expect((await read('a')).text).toMatch(/^1\t\.{1990}\[redacted .*The line goes on.*\n2\tnext$/);
  });

  test('says what anything else is', async () => {
    const { read, say } = tools({ empty: '', 'folder/binary': 'a\0b', 'folder/inner/a': '' });
    await say('mkfifo pipe; ln -s loop loop');
    expect(await read('empty')).toEqual(ok('an empty file'));
    expect(await read('folder/binary')).toEqual(ok('a binary file of 3 bytes'));
    expect((await read('folder')).text).toBe('binary\ninner/');
    expect(await read('pipe')).toEqual(failed('a named pipe'));
    expect(await read('loop')).toEqual(failed('a loop'));
    expect(await read('missing')).toEqual(failed('does not exist'));
    expect(await read('a\0')).toEqual(failed('NUL'));
  });
});

describe('write', () => {
  test('makes folders, keeps the mode and writes through a symlink', async () => {
    const { write, workspace, onDisk } = tools();
    expect(await write('a/b/c', 'new')).toEqual(ok('Created'));
    put(join(workspace, 'script'), 'old', 0o755);
    symlinkSync('script', join(workspace, 'link'));
    expect(await write('link', 'changed')).toEqual(ok('Replaced'));
    expect([onDisk('a/b/c'), onDisk('script')]).toEqual(['new', 'changed']);
    expect(statSync(join(workspace, 'script')).mode & 0o777).toBe(0o755);
    expect(lstatSync(join(workspace, 'link')).isSymbolicLink()).toBe(true);
    expect(readdirSync(workspace).sort()).toEqual(['a', 'link', 'script']);
  });

  test('refuses a folder, a pipe, and a label in place of a secret', async () => {
    const { write, say, onDisk } = tools({ notes: `KEY=${MODEL_KEY}`, 'folder/a': '' });
    await say('mkfifo pipe');
    expect(await write('folder', '')).toEqual(failed('is a folder'));
    expect(await write('pipe', '')).toEqual(failed('a named pipe'));
    expect(await write('notes/a', '')).toEqual(failed('a file where a folder is needed'));
    expect(await write('notes', 'KEY=[redacted ANTHROPIC_API_KEY]\nB=1')).toEqual(failed('would destroy'));
    expect(onDisk('notes')).toContain(MODEL_KEY);
  });
});

describe('edit', () => {
  test.each([
    ['dollar signs', 'a b c', 'b', '$&$1', 'a $&$1 c'],
    ['CRLF and a BOM', '\xef\xbb\xbfa\r\nb\r\nc\r\n', 'a\nb', 'x\ny', '\xef\xbb\xbfx\r\ny\r\nc\r\n'],
    ['new lines among CRLF', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
    ['mixed line ends', 'a\r\nb\nc\n', 'b\nc', 'x\ny', 'a\r\nx\ny\n'],
    ['Latin-1', 'caf\xe9 old \xff', 'old', 'new', 'caf\xe9 new \xff'],
  ])('keeps the other bytes, with %s', async (_name, before, oldText, newText, after) => {
    const { edit, onDisk } = tools({ a: Buffer.from(before, 'latin1') });
    expect(await edit('a', oldText, newText)).toEqual(ok('1 replacement'));
    expect(onDisk('a', 'latin1')).toBe(after);
  });

  test('each mistake has its own message, and changes nothing', async () => {
    const content = 'same\n  indented  text\nsame\nooo';
    const { edit, onDisk } = tools({ a: content, binary: 'a\0' });
    expect(await edit('a', 'same', 'x')).toEqual(failed('at lines 1, 3'));
    expect(await edit('a', 'oo', 'x')).toEqual(failed('occurs 2 times'));
    expect(await edit('a', 'absent', 'x')).toEqual(failed('not found'));
    expect(await edit('a', 'indented text', 'x')).toEqual(failed('other whitespace'));
    expect(await edit('a', '1\tsame', 'x')).toEqual(failed('line numbers'));
    expect(await edit('a', 'same', 'same')).toEqual(failed('nothing would change'));
    expect(await edit('a', '', 'x')).toEqual(failed('is empty'));
    expect(await edit('binary', 'a', 'x')).toEqual(failed('binary'));
    expect(await edit('missing', 'a', 'x')).toEqual(failed('does not exist'));
    expect(onDisk('a')).toBe(content);
    expect(await edit('a', 'same', 'x', true)).toEqual(ok('2 replacements'));
  });
});

describe('search', () => {
  test('gives matching lines, and names what it left out', async () => {
    const { search } = tools({ 'src/a': 'one\nTwo', b: 'two', c: 'two\0', 'node_modules/d': 'two', '.git/e': 'two' });
    expect((await search('(?i)^two')).text).toMatch(/^b:1: two\nsrc\/a:2: Two\n\[Not searched .*: node_modules\]$/);
    expect((await search('two', 'node_modules')).text).toBe('node_modules/d:1: two');
    expect((await search('three', 'src')).text).toBe('No match in 1 text file.');
    expect(await search('two', 'missing')).toEqual(failed('does not exist'));
    expect(await search('(')).toEqual(failed('regular expression'));
  });

  test('skips generated files unless they are asked for, and says so', async () => {
    const generated = ['a.js.map', 'a.min.js', 'build/a', 'dist/a.min.js', 'yarn.lock'];
    const { search } = tools({
      ...Object.fromEntries([...generated, 'src/build/a'].map((path) => [path, 'hit'])),
      'bundle.js': 'hit;'.repeat(1000),
      '.gitignore': '/build\n',
    });
    expect((await search('hit')).text.split('\n')).toEqual([
      'src/build/a:1: hit',
      '[Generated, so searched only if given as the path: a.js.map, a.min.js, build, bundle.js, dist, yarn.lock]',
    ]);
    for (const path of ['build', 'bundle.js', 'dist', 'yarn.lock'])
      expect(await search('hit', path)).toEqual(ok(':1: hit'));
  });

  test('is bounded in size and time, and cannot spell out a secret', async () => {
    const { search, say } = tools({ many: 'hit\n'.repeat(50_000), slow: `${'a'.repeat(80)}!`, key: MODEL_KEY });
    await say('mkfifo pipe; ln -s . loop');
    const { text } = await search('hit');
    expect(text.length).toBeLessThan(12_500);
    expect(text).toContain('more matches');
    expect(await search('^(a+)+$')).toEqual(failed('takes too long'));
    expect(await search('sk-ant')).toEqual(ok('No match'));
  });
});

describe('the policy', () => {
  test('/tmp is the one that commands see, also through a symlink', async () => {
    const { read, write, say } = tools();
    expect(await write('/tmp/notes/a', 'from the tool')).toEqual(ok('Created /tmp/notes/a'));
    expect(await say('ln -s /tmp/notes link; cat link/a')).toBe('from the tool');
    expect(await read('link/a')).toEqual(ok('from the tool'));
  });

  test('no path or symlink leads out', async () => {
    const { read, write, search, say, user } = tools();
    put(join(user, '.ssh/key'), 'classified');
    await say('ln -s ~/.ssh keys; ln -s ~/new dangling; ln -s /proc/self/environ environ');
    for (const path of ['keys/key', '../user/.ssh/key', 'keys/../.ssh/key', 'environ', '/dev/zero']) {
      expect(await read(path)).toEqual(failed('hid'));
    }
    for (const path of ['dangling', '~/new', 'keys/../new']) expect(await write(path, '')).toEqual(failed('read-only'));
    expect(await search('classified', user)).toEqual(ok('No match'));
    expect(existsSync(join(user, 'new'))).toBe(false);
  });

  test('nor does a symlink that a background process keeps swapping in', async () => {
    const { read, write, say, user } = tools({ 'real/key': 'open' });
    put(join(user, '.ssh/key'), 'classified');
    const swap =
      'for (;;) for (const name of ["real", "link"]) try { fs.renameSync(name, "x"); fs.renameSync("x", name) } catch { fs.rmSync("x", { recursive: true, force: true }) }';
    await say(`ln -s ~/.ssh link; (while :; do node -e '${swap}'; done) &`);
    for (let reads = 0, round = 0; reads < 20 || round < 3000; round++) {
      const { text, isError } = await read('x/key');
      expect(text).not.toContain('classified');
      if (isError) continue;
      reads++;
      await write('x/key', 'open');
    }
    expect(readdirSync(join(user, '.ssh'))).toEqual(['key']);
    expect(readFileSync(join(user, '.ssh/key'), 'utf8')).toBe('classified');
  });

  test('a file granted by itself is written in place', async () => {
    const { write, say } = tools({ '../granted': 'a long text' }, ({ root }) => ({ write: [join(root, 'granted')] }));
    await say('true');
    expect(await write('../granted', 'short')).toEqual(ok('Replaced'));
    expect(await say('cat ../granted')).toBe('short');
  });

  test("without a sandbox, only goal's state is out of bounds", async () => {
    const { read, write, home } = tools({}, () => ({ sandbox: false }));
    expect(await write('~/new', '')).toEqual(ok('Created'));
    expect(await write(join(home, 'grant'), '')).toEqual(failed("goal's own state"));
    expect(await read('/dev/zero')).toEqual(failed('a device'));
  });
});
