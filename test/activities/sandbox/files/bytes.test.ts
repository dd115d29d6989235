import { chmodSync, linkSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { put, scene } from '../shell/scene.js';

function tools(contents: Record<string, string | Buffer>) {
  const place = scene();
  const { workspace } = place;
  for (const [name, content] of Object.entries(contents)) put(join(workspace, name), content);
  const { files } = place.open();
  return {
    ...place,
    read: (path: string, more = {}) => files.read({ path, ...more }, workspace),
    write: (path: string, content: string, more = {}) => files.write({ path, content, ...more }, workspace),
    edit: (path: string, old_text: string, new_text: string, more = {}) =>
      files.edit({ path, old_text, new_text, ...more }, workspace),
    search: (pattern: string) => files.search({ pattern }, workspace),
    onDisk: (path: string) => readFileSync(join(workspace, path)),
  };
}
const ok = (text: string) => ({ isError: false, text: expect.stringContaining(text) });
const failed = (text: string) => ({ isError: true, text: expect.stringContaining(text) });
const latin1 = (text: string) => Buffer.from(text, 'latin1');
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');
const utf32 = (text: string) => Buffer.from(Uint32Array.from(`\ufeff${text}`, (one) => one.codePointAt(0) ?? 0).buffer);

const ENCODINGS: Record<string, (text: string) => Buffer> = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with a BOM': (text) => Buffer.from(`\ufeff${text}`),
  'UTF-16LE': utf16,
  'UTF-16BE': (text) => utf16(text).swap16(),
  'UTF-32LE': utf32,
  'UTF-32BE': (text) => utf32(text).swap32(),
  'Latin-1': latin1,
};

test.each(Object.entries(ENCODINGS))('a file in %s is read, searched, edited and replaced as such', async (_, as) => {
  for (const end of ['\n', '\r\n']) {
    const bytes = (text: string) => as(text.replaceAll('\n', end));
    const { read, search, edit, write, onDisk, workspace } = tools({ a: bytes('café\nold\nlast') });
    chmodSync(join(workspace, 'a'), 0o751);
    expect((await read('a')).text).toMatch(/^1\tcafé\n2\told\n3\tlast/);
    expect((await search('^café$')).text).toMatch(/^a:1: café/);
    expect(await edit('a', 'café\nold', 'thé\nnew\nmore')).toEqual(ok('1 replacement'));
    expect(onDisk('a')).toEqual(bytes('thé\nnew\nmore\nlast'));
    expect(await write('a', 'été\nall new\n')).toEqual(ok('Replaced'));
    expect(onDisk('a')).toEqual(bytes('été\nall new\n'));
    expect(statSync(join(workspace, 'a')).mode & 0o777).toBe(0o751);
  }
});

test('a long UTF-16 file is read whole, wherever its chunks end', async () => {
  const { read } = tools({ a: utf16(`${'😀\n'.repeat(40_000)}end`) });
  for (const offset of [10_922, 21_845])
    expect((await read('a', { offset, limit: 3 })).text.match(/\t😀\n/gu)).toHaveLength(3);
  expect((await read('a', { offset: 40_001 })).text).toBe('40001\tend');
});

test('where the bytes do not say the encoding, a new character needs its name', async () => {
  const japanese = Buffer.from('93fa967b0a', 'hex');
  const { read, search, edit, write, onDisk } = tools({ a: latin1('café\n'), japanese, modern: 'é' });
  expect(await read('a')).toEqual(ok('Not UTF-8, so shown as Windows-1252'));
  expect(await search('absent')).toEqual(ok('searched as Windows-1252: a, japanese'));
  expect(await edit('a', 'café', 'über')).toEqual(failed('the bytes for "ü" are unknown'));
  expect(await write('a', 'über')).toEqual(failed('Give its encoding'));
  expect(await edit('a', 'café', '日', { encoding: 'latin1' })).toEqual(failed('has no "日"'));
  for (const encoding of ['nonsense', 'base64', 'hex', 'utf-16le', 'utf-7'])
    expect(await read('a', { encoding })).toEqual(failed('cannot be used'));
  expect(await read('modern', { encoding: 'latin1' })).toEqual(failed('is UTF-8'));
  expect(onDisk('a')).toEqual(latin1('café\n'));

  await edit('a', 'café', 'über', { encoding: 'latin1' });
  expect(onDisk('a')).toEqual(latin1('über\n'));
  expect((await read('japanese', { encoding: 'shift_jis' })).text).toBe('1\t日本');
  await edit('japanese', '本', '本語', { encoding: 'shift_jis' });
  expect(onDisk('japanese').toString('hex')).toBe('93fa967b8cea0a');
});

test('a form that cannot be kept is refused', async () => {
  const files = { odd: Buffer.concat([utf16('text'), latin1('!')]), bare: Buffer.from('text', 'utf16le') };
  const { edit, write, onDisk } = tools(files);
  expect(await edit('odd', 'text', 'x')).toEqual(failed('bytes that UTF-16LE cannot keep'));
  expect(await edit('bare', 't', 'x')).toEqual(failed('UTF-16 without a BOM'));
  expect(await write('bare', 'x')).toEqual(failed('UTF-16 without a BOM'));
  expect({ odd: onDisk('odd'), bare: onDisk('bare') }).toEqual(files);
});

test('mixed line ends stay line by line, or the change is refused', async () => {
  const { edit, write, onDisk } = tools({ a: 'a\r\nb\nc\r\nb\r\n', mac: 'a\rb\r' });
  expect(await write('a', 'x\ny\n')).toEqual(failed('both CRLF and LF'));
  expect(await edit('a', 'a\nb\nc', 'a\nc')).toEqual(failed('both CRLF and LF'));
  await edit('a', 'a\nb\nc', 'A\nb\nC');
  await edit('a', 'b', 'b\nb', { replace_all: true });
  expect(onDisk('a').toString()).toBe('A\r\nb\nb\nC\r\nb\r\nb\r\n');
  await write('mac', 'x\ny\n');
  await edit('mac', 'y', 'y\nz');
  expect(onDisk('mac').toString()).toBe('x\ry\rz\r');
});

test('an env file keeps its form, and its secrets stay hidden in any encoding', async () => {
  const secret = 'kq83Hd\x80é02mZx7Lp41Vb';
  const line = `STRIPE_SECRET_KEY=${secret}\r\n`;
  const { read, search, write, onDisk } = tools({
    '.env': utf16(`${line}PORT=1\r\n`),
    'old/.env': latin1(line.replace('Vb', 'Wc')),
    'big/.env': utf16(line.replace('Vb', 'Xd')).swap16(),
  });
  const shown = [await read('.env'), await read('old/.env'), await read('big/.env'), await search('STRIPE')];
  expect(JSON.stringify(shown)).not.toContain('02mZx7');
  expect(await read('old/.env', { encoding: 'koi8-r' })).toEqual(failed('cannot be chosen'));
  await write('.env', 'STRIPE_SECRET_KEY=[redacted STRIPE_SECRET_KEY]\nPORT=2\n');
  expect(onDisk('.env')).toEqual(utf16(`${line}PORT=2\r\n`));
});

test('hard links stay linked when the goal may write them all', async () => {
  const { edit, write, onDisk, workspace } = tools({ 'src/a': 'one', 'far/away/other': '' });
  linkSync(join(workspace, 'src/a'), join(workspace, 'far/away/b'));
  expect(await edit('src/a', 'one', 'two and more')).toEqual(ok('far/away/b'));
  expect(onDisk('far/away/b').toString()).toBe('two and more');
  expect(await write('far/away/b', 'three')).toEqual(ok('src/a'));
  expect(onDisk('src/a').toString()).toBe('three');
});

test.each(['../user/store/a', '../user/.ssh/config', '.git/config', '.env'])(
  'a hard link to %s is refused',
  async (path) => {
    const { edit, write, onDisk, workspace } = tools({ [path]: 'A=one' });
    linkSync(join(workspace, path), join(workspace, 'link'));
    expect(await edit('link', 'one', 'two')).toEqual(failed('has 2 hard links'));
    expect(await write('link', 'two')).toEqual(failed('has 2 hard links'));
    expect(onDisk(path).toString()).toBe('A=one');
  },
);
