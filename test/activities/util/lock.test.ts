import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { lockHolder, tryLock, withLock } from '../../../activities/util/lock.js';
import { eventually } from '../../support/eventually.js';

const LOCK_MODULE = new URL('../../../activities/util/lock.ts', import.meta.url).href;

let folder;
let lock;
const children = [];

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'goal-lock-'));
  lock = join(folder, 'a.lock');
});
afterEach(() => {
  for (const child of children.splice(0)) child.kill('SIGKILL');
  rmSync(folder, { recursive: true });
});

function start(program, ...args) {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  children.push(child);
  return child;
}

test('has one holder at a time, also within a process, and leaves nothing behind', () => {
  const unlock = tryLock(lock);
  expect(lockHolder(lock)).toBe(process.pid);
  expect(tryLock(lock)).toBeUndefined();
  unlock();
  expect(lockHolder(lock)).toBeUndefined();
  expect(readdirSync(folder)).toEqual([]);
});

test("unlocking twice does not free the next holder's lock", () => {
  const unlock = tryLock(lock);
  unlock();
  tryLock(lock);
  unlock();
  expect(lockHolder(lock)).toBe(process.pid);
});

test('is kept by a stopped holder, and is free once that is killed', async () => {
  const holder = start('sleep', '600');
  tryLock(lock, holder.pid);
  holder.kill('SIGSTOP');
  expect(tryLock(lock)).toBeUndefined();
  expect(lockHolder(lock)).toBe(holder.pid);
  holder.kill('SIGKILL');
  await once(holder, 'exit');
  expect(tryLock(lock)).toBeDefined();
});

test('is not kept by a zombie', async () => {
  const parent = start('sh', '-c', 'sleep 600 & echo $!; exec sleep 600');
  const pid = Number((await once(parent.stdout, 'data'))[0]);
  // While the parent is still a shell, it would reap the child.
  await eventually('the exec', () => execFileSync('ps', ['-o', 'comm=', '-p', `${parent.pid}`]).includes('sleep'));
  tryLock(lock, pid);
  process.kill(pid, 'SIGKILL');
  await eventually('a zombie', () => execFileSync('ps', ['-o', 'stat=', '-p', `${pid}`]).includes('Z'));
  expect(lockHolder(lock)).toBeUndefined();
});

test("is not kept by another process that has the holder's pid", () => {
  tryLock(lock);
  const [entry] = readdirSync(lock);
  renameSync(join(lock, entry), join(lock, entry.replace(/^\d+/, '1')));
  expect(lockHolder(lock)).toBeUndefined();
  expect(tryLock(lock)).toBeDefined();
});

test('is not kept by a stray file', () => {
  mkdirSync(lock);
  writeFileSync(join(lock, '.DS_Store'), '');
  expect(tryLock(lock)).toBeDefined();
});

test('withLock gives the result, and frees the lock after a failure', async () => {
  await expect(withLock(lock, () => Promise.reject(new Error('no')))).rejects.toThrow('no');
  expect(await withLock(lock, () => 7)).toBe(7);
});

test('processes that race for stale locks never both win', async () => {
  const [racers, locks] = [4, 300];
  const dead = start('sleep', '600');
  for (let n = 0; n < locks; n++) tryLock(join(folder, `${n}.lock`), dead.pid);
  const race = `
    import { appendFileSync } from 'node:fs';
    import { lockHolder, tryLock } from '${LOCK_MODULE}';
    console.log('set');
    while (lockHolder('${folder}/0.lock') === ${dead.pid});
    for (let n = 0; n < ${locks}; n++) if (tryLock('${folder}/' + n + '.lock')) appendFileSync('${folder}/won', n + ' ');
    console.log('done');
    setInterval(() => {}, 1000);`;
  const node = ['--import', 'tsx', '--input-type=module', '--eval', race];
  const outputs = Array.from({ length: racers }, () => start(process.execPath, ...node).stdout);
  await Promise.all(outputs.map((output) => once(output, 'data')));
  dead.kill('SIGKILL');
  await Promise.all(outputs.map((output) => once(output, 'data')));

  const won = readFileSync(join(folder, 'won'), 'utf8').trim().split(' ').map(Number);
  expect(won.sort((a, b) => a - b)).toEqual([...Array(locks).keys()]);
});
