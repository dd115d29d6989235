import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { pidOf } from '../../../worker/stack/paths.js';
import {
  bash,
  gate,
  jsonOf,
  type ModelRequest,
  newMarker,
  notMet,
  met,
  processesWith,
  signal,
  type Status,
  text,
  turns,
  useStack,
} from '../../support/e2e.js';
import { entriesOf, powerOff } from '../recovery/parts.js';

const scenario = useStack();

test('a night: five goals in a queue, two power cuts, and a user who goes on working', async () => {
  const [server, inFirst, inLast] = [newMarker(), gate(), gate()];
  const scripts = {
    first: turns([bash('echo one > first.txt'), inFirst.hold(bash('cat .env > /dev/null'))]),
    careful: turns([bash(`sleep ${server} > /dev/null 2>&1 &`), bash('rm -r notes'), bash('echo two > careful.txt')]),
    stalling: turns([bash('echo half > stalling.txt')]),
    follower: turns([bash('cat first.txt > follower.txt')]),
    last: turns([inLast.hold(bash('echo five > last.txt'))]),
  };
  const nameIn = (request: ModelRequest) => /the (\w+) job/.exec(request.text)?.[1] as keyof typeof scripts;
  const { start, until, goal, status, workspace, stack, model } = await scenario({
    files: { 'README.md': '# Sample\n', '.gitignore': '.env\nnotes\n' },
    work: (request) => scripts[nameIn(request)],
    verdict: (request) =>
      nameIn(request) === 'stalling' ? notMet('The rest', { sameMissing: true, progressed: false }) : met(),
  });
  workspace.write({ '.env': 'PORT=3000\n', 'notes/plan.txt': 'A plan.\n', 'README.md': '# Edited\n' });

  const first = await start('the first job is done', '--queue', '--max-cost', '5');
  const careful = await start('the careful job is done', '--queue', '--max-cost', '5');
  const stalling = await start('the stalling job is done', '--queue', '--max-cost', '5', '--stall-after', '1');
  const follower = await start('the follower job is done', '--after', first.id.slice(0, 6), '--max-cost', '5');
  const last = await start('the last job is done', '--queue', '--max-cost', '5');
  expect(last).toMatchObject({
    state: 'queued',
    elapsedMs: 0,
    leftOut: ['README.md'],
    queue: { place: 5, maxCostUsd: 25 },
  });
  expect(await goal('clear')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Several goals are active'),
  });

  await inFirst.reached;
  await powerOff(stack);
  workspace.write({ 'mine.txt': 'Mine.\n' });
  workspace.git('add', 'mine.txt');
  workspace.git('commit', '--quiet', '--message', 'Mine');
  inFirst.release();
  await stack.up();

  await inLast.reached;
  expect(processesWith(server)).toEqual([]);
  expect((await goal('list')).stdout).toMatch(
    /needs_approval.*\n +asks to run: rm -r notes\n.*working.*\n.* met .*\n +goal\/.*follower.* · met: /,
  );
  await goal('approve', careful.id);
  expect(await status(careful.id)).toMatchObject({ state: 'queued', queue: { ahead: [last.id] } });
  await powerOff(stack);
  workspace.write({ 'README.md': '# Edited again\n' });
  inLast.release();
  await stack.up();
  await until('met', { id: careful.id });

  const order = model.requests.map(nameIn).filter((name, at, names) => name !== names[at - 1]);
  expect(order).toEqual(['first', 'careful', 'stalling', 'follower', 'last', 'careful']);
  const ended = await jsonOf<Status[]>(goal('list', '--json'));
  const resultOf = ({ id, branch }: Status) => [
    ended.find((each) => each.id === id)?.state,
    workspace.git('log', '--format=%s', String(branch)).split('\n'),
    workspace.git('diff', '--name-only', `main...${String(branch)}`).split('\n'),
  ];
  expect([first, careful, stalling, follower, last].map(resultOf)).toEqual([
    ['met', ['the first job is done', 'Start'], ['first.txt']],
    ['met', ['the careful job is done', 'Start'], ['careful.txt']],
    ['stalled', ['Unfinished: the stalling job is done', 'Start'], ['stalling.txt']],
    ['met', ['the follower job is done', 'the first job is done', 'Start'], ['first.txt', 'follower.txt']],
    ['met', ['the last job is done', 'Start'], ['last.txt']],
  ]);
  expect(workspace.git('status', '--short', '--branch', '--ignored')).toBe('## main\n M README.md\n!! .env\n!! notes/');
  expect([workspace.read('README.md'), workspace.read('notes/plan.txt')]).toEqual(['# Edited again\n', 'A plan.\n']);
  expect(workspace.git('log', '--format=%s')).toBe('Mine\nStart');
  expect(entriesOf(stack, last.id, 'outcome').filter(({ outcome }) => outcome.kind === 'queued').length).toBeLessThan(
    6,
  );
}, 120_000);

test('time asleep is not counted, and a time cap that passes in it ends nothing', async () => {
  const held = gate();
  const { start, until, status, goal, stack } = await scenario({ work: held.hold(text('Done.')) });
  await start('--check', 'true');
  await held.reached;
  // Long enough for a slow machine to amend the goal before the sleep, and to finish it afterwards.
  const leftMs = 12_000;
  const capMs = (await status()).elapsedMs + leftMs;
  await goal('amend', '--max-time', `${capMs}ms`);

  const parts = (['worker', 'server'] as const).map((part) => Number(pidOf(stack.home, part)));
  for (const pid of parts) signal(pid, 'SIGSTOP');
  await sleep(leftMs + 500);
  const asleep = await status();
  for (const pid of parts) signal(pid, 'SIGCONT');
  held.release();

  expect(asleep.elapsedMs).toBeLessThan(capMs - 2000);
  expect(await until(({ endedAt }) => endedAt)).toMatchObject({ state: 'met', turns: 1 });
});
