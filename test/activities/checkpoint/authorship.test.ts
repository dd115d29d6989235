import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { mergeLines } from '../../../activities/checkpoint/authorship/merge.js';
import { started, UNDO } from './scratch.js';

/** A workspace that the goal and the user take turns in. With `scans` off, only the times of the files tell them apart. */
async function shared(files, { scans = true, repository = false } = {}) {
  const place = await started(files, { repository });
  const { checkpoints, write, start } = place;
  const by = (author) => async (contents) => {
    checkpoints.timeline.begin(author);
    // Longer than a tick of the coarsest clock that a file system here may use.
    if (!scans) await setTimeout(15);
    if (scans) await checkpoints.scan();
    write(contents);
    if (scans) await checkpoints.scan();
    else await setTimeout(15);
  };
  const goalsDiff = async () => {
    const { commit } = await checkpoints.take('turn-1');
    const from = await checkpoints.withoutGoal(start.commit, commit);
    const patches = await checkpoints.patches(from, commit, { perFileChars: 999, totalChars: 9999 });
    return Object.fromEntries(patches.map(({ path, text }) => [path, text.match(/^[-+](?![-+]{2}).*/gm)]));
  };
  return { ...place, goal: by('goal'), user: by('user'), someone: by('uncertain'), goalsDiff };
}

const START = { checkpoint: 'start' };

describe.each([true, false])('with scans %s', (scans) => {
  test("the diff has the goal's and the uncertain changes, and a restore asks about the uncertain ones", async () => {
    const { goal, user, someone, goalsDiff, checkpoints, read } = await shared(
      { a: '1\n', b: '1\n', 'c/d': '1\n' },
      { scans },
    );
    await goal({ a: '2\n' });
    await user({ b: 'mine\n', new: 'mine\n' });
    await someone({ 'c/d': '?\n' });
    expect(await goalsDiff()).toEqual({ a: ['-1', '+2'], 'c/d': ['-1', '+?'] });
    expect(await checkpoints.restore(START)).toEqual({ conflicts: [{ path: 'c/d', reason: expect.any(String) }] });
    expect(read('a')).toBe('2\n');
    await checkpoints.restore(START, ['c/d']);
    expect(['a', 'b', 'new', 'c/d'].map(read)).toEqual(['1\n', 'mine\n', 'mine\n', '1\n']);
  });
});

test("a deletion whose folder both have touched is never taken for the user's alone", async () => {
  const { goal, user, goalsDiff } = await shared({ 'test/a': '1\n', 'test/b': '1\n' }, { scans: false });
  await goal({ 'test/a': null });
  await user({ 'test/new': 'mine\n' });
  expect(await goalsDiff()).toEqual({ 'test/a': ['-1'] });
});

test('a scan of some paths saves those alone', async () => {
  const { checkpoints, user, at, write } = await shared({ 'src/a': '1', 'src/b': '1', c: '1' }, { scans: false });
  await user({ 'src/a': 'mine', 'src/b': 'mine', 'new/d': 'mine' });
  await checkpoints.scan({ hits: [at('src/a'), at('new')], whole: false });
  expect([...(await checkpoints.changesByOthers()).files.keys()]).toEqual(['new/d', 'src/a']);
  write({ 'src/a': null });
  await checkpoints.scan({ hits: [at('src/a')], whole: false, by: 'goal' });
  await checkpoints.take('turn-1');
  expect((await checkpoints.changesByOthers()).files.get('src/b')).toBe('user');
  expect(await checkpoints.copies()).toMatchObject([{ path: 'src/a', replacedBy: 'goal' }]);
});

test("in a file that both have changed, the diff has the goal's lines alone", async () => {
  const { goal, user, goalsDiff } = await shared({ a: 'one\ntwo\n' });
  await goal({ a: 'one\n2\n', made: 'new\n' });
  await user({ a: 'one\n2\nmine\n', made: 'new\nmine\n' });
  expect(await goalsDiff()).toEqual({ a: ['-two', '+2'], made: ['+new'] });
  await goal({ a: '1\n2\nmine\n' });
  expect((await goalsDiff()).a).toEqual(['-one', '-two', '+1', '+2']);
});

test("the goal's work stays the goal's when the user stashes it and brings it back", async () => {
  const { goal, user, goalsDiff } = await shared({ a: '1\n' });
  await goal({ a: '2\n' });
  await user({ a: '1\n' });
  expect(await goalsDiff()).toEqual({});
  await user({ a: '2\n' });
  expect(await goalsDiff()).toEqual({ a: ['-1', '+2'] });
});

test('undo walks back through every restore, and asks about a file that has changed since', async () => {
  const { goal, user, checkpoints, read } = await shared({ a: '0' });
  for (const turn of [1, 2]) {
    await goal({ a: `${turn}` });
    await checkpoints.take(`turn-${turn}`);
  }
  await user({ a: 'mine' });
  await checkpoints.restore({ checkpoint: 'turn-1' }, 'all');
  await checkpoints.restore(START, 'all');
  await user({ a: 'later', other: 'later' });
  expect(await checkpoints.restore(UNDO)).toMatchObject({ conflicts: [{ path: 'a' }] });
  await checkpoints.restore(UNDO, 'all');
  expect(read('a')).toBe('1');
  await checkpoints.restore(UNDO);
  expect([read('a'), read('other')]).toEqual(['mine', 'later']);
  await expect(checkpoints.restore(UNDO)).rejects.toThrow('Every restore has been undone');

  const contents = [];
  for (const { id } of await checkpoints.copies()) {
    await checkpoints.restore({ copy: id });
    contents.push(read('a'));
  }
  expect(contents).toContain('later');
});

test('a version that a commit holds is no copy, and any version of a file can be had by its name', async () => {
  const { goal, user, checkpoints, read } = await shared({ a: 'committed' }, { repository: true });
  await goal({ a: 'first' });
  await goal({ a: 'second' });
  await user({ b: 'mine' });
  await checkpoints.save();
  expect(await checkpoints.copies()).toEqual([]);
  const [, first] = await checkpoints.copies('a');
  await checkpoints.restore({ copy: first.id, file: 'a' });
  expect(read('a')).toBe('first');
});

test('isSaved follows what a checkpoint holds', async () => {
  const files = {
    '.gitignore': '.env\n*.db\ndata/',
    '.env': '',
    'big.db': 'x'.repeat(2 ** 21),
    'data/a': '',
    'src/a': '',
  };
  const { checkpoints, at, write, base } = await shared(files, { repository: true });
  write({ 'src/new': '', 'data/new': '' });
  const [saved, unsaved] = [
    ['.env', 'src/a', 'src/new'],
    ['big.db', 'data/a', 'data/new', '.git/HEAD', '../outside'],
  ];
  fs.writeFileSync(`${base}/outside`, '');
  const answers = await Promise.all([...saved, ...unsaved].map((path) => checkpoints.isSaved(at(path))));
  expect([...saved, ...unsaved].filter((_, n) => answers[n])).toEqual(saved);
});

test('a merge with an unchanged side is the other side', () => {
  const text = fc.array(fc.constantFrom('a\n', 'b\n', 'c\r\n', '\n', 'd')).map((lines) => lines.join(''));
  const property = fc.property(text, text, (base, other) => {
    expect([mergeLines(base, base, other), mergeLines(base, other, base), mergeLines(base, other, other)]).toEqual([
      other,
      other,
      other,
    ]);
  });
  fc.assert(property, { seed: 11, numRuns: 300 });
});
