import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Batch } from '../../../activities/checkpoint/git/batch.js';
import { Objects } from '../../../activities/checkpoint/git/objects.js';
import { compareTrees, MODE, updateTree } from '../../../activities/checkpoint/git/trees.js';
import { Pace } from '../../../activities/checkpoint/pace.js';
import { bytesIn } from '../../support/disk-use.js';
import { contentsOf, git, scratch, started, UNDO } from './scratch.js';

const SIZE = 1_100_000;
const noise = (seed: string) => createHash('shake256', { outputLength: SIZE }).update(seed).digest();
const splice = (bytes: Buffer, at: number, removed: number, text: string) =>
  Buffer.concat([bytes.subarray(0, at), Buffer.from(text), bytes.subarray(at + removed)]);
const blobId = (bytes: Buffer) => createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');

test('small changes to a large file cost little, and any process and git can read every version', async () => {
  const versions = [noise('first')];
  const { folder, open, write, at, checkpoints: outdated } = await started({ big: versions[0] });
  const save = async (content: Buffer) => {
    write({ big: content });
    await open().take(`turn-${versions.push(content) - 1}`);
  };
  const edits = [
    [500_000, 1, 'x'],
    [0, 0, 'inserted at the top'],
    [300_000, 10_000, ''],
    [900_000, 0, 'y'.repeat(60_000)],
    [2 * SIZE, 0, 'appended'],
  ] as const;
  for (const [offset, removed, text] of edits) await save(splice(versions.at(-1)!, offset, removed, text));
  await open().peek();
  await outdated.peek();
  expect(bytesIn(folder)).toBeLessThan(SIZE * 1.1);
  await save(noise('unlike the first'));
  await save(splice(versions.at(-1)!, 7, 1, 'z'));
  expect(bytesIn(folder)).toBeLessThan(SIZE * 2.1);

  git(folder, 'fsck', '--full', '--strict');
  expect(git(folder, 'diff', '--name-only', 'turn-1', 'turn-4')).toBe('big\n');
  const objects = new Objects(folder);
  for (const version of versions) expect(objects.read(blobId(version)).equals(version)).toBe(true);
  expect(objects.readUpTo(blobId(versions[1]), 2 ** 20)).toBeUndefined();
  await outdated.restore({ checkpoint: 'start' });
  expect(fs.readFileSync(at('big')).equals(versions[0])).toBe(true);
});

test('two processes that store versions of one file at once lose none, and one of them may know an older pack', async () => {
  const { folder } = await started();
  const first = noise('first');
  const store = async (objects: Objects, content: Buffer) => {
    const batch = new Batch(objects, new Pace());
    await batch.addVersion('blob', content, () => blobId(first));
    await batch.flush();
  };
  const [one, two] = [new Objects(folder), new Objects(folder)];
  expect(two.has(blobId(first))).toBe(false);
  await store(one, first);
  await store(two, first);
  const later = ['a', 'b', 'c', 'd'].map((text) => splice(first, 9, 1, text));
  await Promise.all([store(one, later[0]), store(two, later[1])]);
  await store(one, later[2]);
  await store(two, later[3]);
  for (const version of [first, ...later]) expect(one.read(blobId(version)).equals(version)).toBe(true);
  git(folder, 'fsck', '--full', '--strict');
});

test('two flushes at once store a version only once', async () => {
  const first = noise('first');
  const { folder } = await started({ big: first });
  const batch = new Batch(new Objects(folder), new Pace());
  await batch.addVersion('blob', splice(first, 9, 1, 'x'), () => blobId(first));
  const flushed = batch.flush();
  await batch.addVersion('blob', splice(first, 9, 1, 'y'), () => blobId(first));
  await Promise.all([flushed, batch.flush()]);
  expect(bytesIn(folder)).toBeLessThan(SIZE * 1.1);
});

test('an edited tree equals one made afresh, and a comparison finds just the edits', async () => {
  const name = fc.constantFrom('a', 'a.b', 'a-', 'a0', 'b', '\xe9');
  const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
  const files = fc.array(fc.tuple(path, fc.constantFrom('0', '2'))).map((all) => {
    const leaves = all.filter(([each]) => !all.some(([other]) => other.startsWith(`${each}/`)));
    return new Map(leaves.map(([each, digit]) => [each, { mode: MODE.file, id: `${digit}0`.repeat(20) }]));
  });
  const batch = new Batch(new Objects(scratch().folder), new Pace());
  const property = fc.asyncProperty(files, files, async (older, newer) => {
    const [from, to] = [await updateTree(batch, undefined, older), await updateTree(batch, undefined, newer)];
    const differences = await compareTrees(batch.objects, from, to, batch.pace);
    const differing = [...new Set([...older.keys(), ...newer.keys()])].filter(
      (each) => older.get(each)?.id !== newer.get(each)?.id,
    );
    expect(differences.map((each) => each.path).sort()).toEqual(differing.sort());
    expect(
      await updateTree(
        batch,
        from,
        differences.map((each) => [each.path, each.after]),
      ),
    ).toBe(to);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('after a goal has ended, a restore and its undo look only at what they may touch', async () => {
  const place = await started({ 'src/a': '1', 'src/b': '1', 'old/gone': '1', secret: '1' });
  const { checkpoints, open, write, at, folder, workspace } = place;
  write({ 'src/a': '2', 'old/new': '2', 'made/deep/new': '2', secret: null });
  fs.mkdirSync(at('hollow'));
  await setTimeout(15);
  await checkpoints.scan();
  checkpoints.timeline.begin('user');
  await checkpoints.take('end');
  write({ 'src/b': 'mine', 'old/gone': null });
  fs.chmodSync(at('made/deep/new'), 0o600);
  const before = contentsOf(workspace);

  await open().restore({ checkpoint: 'start' });
  expect(contentsOf(workspace)).toEqual(['secret: 1', 'src/', 'src/a: 1', 'src/b: mine']);
  expect(git(folder, 'show', 'restored-1:src/b')).toBe('1');
  await open().restore(UNDO);
  expect(contentsOf(workspace)).toEqual(before);
  expect(fs.statSync(join(workspace, 'made/deep/new')).mode & 0o777).toBe(0o600);

  const later = open();
  await later.scan();
  expect(Object.fromEntries((await later.changesByOthers()).files)).toEqual({ 'src/b': 'user', 'old/gone': 'user' });
});

test('a folder whose statuses fill several lines is read back whole', async () => {
  const files = Object.fromEntries(Array.from({ length: 1100 }, (_, n) => [`a/b/${'long'.repeat(15)}${n}`, '']));
  const { open, write, start } = await started(files);
  const [last] = Object.keys(files).sort().reverse();
  write({ [last]: null });
  const checkpoints = open();
  expect(await checkpoints.changes(start.commit, (await checkpoints.peek()).commit)).toMatchObject([
    { path: last, kind: 'deleted' },
  ]);
});
