import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { openLog } from '../../../worker/stack/log.js';
import { lastWords } from '../../../worker/stack/log-file.js';
import { newFolder } from './scratch.js';

test('a line is on disk at once, in a private file', () => {
  const home = newFolder();
  openLog(home, 'worker').info({ goal: 'a' }, 'hello');
  const path = join(home, 'logs/worker.log');
  expect(JSON.parse(readFileSync(path, 'utf8'))).toMatchObject({ goal: 'a', msg: 'hello' });
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test('a log keeps its newest lines in two files of about 5 MiB', () => {
  const home = newFolder();
  const log = openLog(home, 'worker');
  for (let n = 1; n <= 200; n++) log.info({ n }, 'x'.repeat(100_000));
  const files = readdirSync(join(home, 'logs')).map((name) => readFileSync(join(home, 'logs', name), 'utf8'));
  expect(files.map(({ length }) => length < 5.2 * 2 ** 20)).toEqual([true, true]);
  expect(files[0]).toContain('"n":200');
});

test('a line that cannot be written is dropped', () => {
  const home = newFolder();
  mkdirSync(join(home, 'logs/worker.log'), { recursive: true });
  expect(() => openLog(home, 'worker').error('lost')).not.toThrow();
});

test('the last words of a log are its messages, each once, without stack frames', () => {
  const path = join(newFolder(), 'a.log');
  const fatal = JSON.stringify({ msg: 'Cannot start', err: { message: 'no namespace' } });
  writeFileSync(path, `old\n${fatal}\n${fatal}\nError: boom\n    at main (a.js:1)\n\nNode.js v20\n`);
  expect(lastWords(path, 4)).toBe('Cannot start: no namespace\nError: boom');
});
