import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { askUser, bash, met, text, turns, useSteering, write } from '../../support/steered.js';
import { untilFile } from '../recovery/parts.js';
import { CHECK, FIX, ONE_TURN, PROJECT } from './project.js';

const steered = useSteering('shared');

test('a check is run again when a later one has rewritten a file, but a report does not keep it from passing', async () => {
  const user = await steered({ files: { 'a.txt': 'bad\n' }, work: turns([write('a.txt', 'good\n')]) });
  await user.start('--check', 'grep -q good a.txt', '--check', 'echo bad > a.txt', ...ONE_TURN);
  expect((await user.reach('turn_cap')).missing).toContain(
    '`grep -q good a.txt` failed (exit 1) (second run: a later check',
  );

  await user.start('--check', 'grep -q good a.txt', '--check', 'date +%N > junit.xml', ...ONE_TURN);
  await user.reach('met');
});

test('a server from before the last edit is stopped, and the model is told to restart it', async () => {
  const server = `require('net').createServer((s) => s.end(version)).listen('app.sock'); const version = require('fs').readFileSync('version')`;
  const client = `require('net').connect('app.sock').on('data', (d) => process.exit(d == 'good' ? 0 : 1))`;
  const serve = bash(`rm -f app.sock; node server.js >/dev/null 2>&1 & echo $! > server.pid; ${untilFile('app.sock')}`);
  const user = await steered({
    files: { 'server.js': server, 'client.js': client, version: 'good', '.gitignore': 'app.sock\n' },
    work: turns([serve, write('version', 'bad')], [write('version', 'good'), serve]),
  });
  await user.start('--check', 'node client.js');
  const { turns: taken, checks } = await user.reach('met');
  expect([taken, checks[0].rerun]).toEqual([2, undefined]);
  expect(user.requests().find(({ turn }) => turn === 2)?.latest).toContain('Restart that process');
});

test('a check that passes on files on which it had failed is run again, and that is reported', async () => {
  const user = await steered({ work: text('Done.') });
  const folder = user.elsewhere();
  const passesOn = (runs: string) =>
    `echo >> ${join(folder, runs)}; [[ $(wc -l < ${join(folder, runs)}) == [${runs}] ]]`;
  await user.start('--check', passesOn('2'), '--write', folder, ...ONE_TURN);
  expect((await user.reach('turn_cap')).missing).toContain('both failed and passed on the same files');

  await user.start('--check', passesOn('23'), '--write', folder, ...ONE_TURN);
  await user.reach('met');
  expect((await user.goal('report')).stdout).toContain('passed (second run: it had both failed and passed');
});

test('amending the checks keeps the baseline of one that stays', async () => {
  const user = await steered({ files: PROJECT, work: turns([FIX, askUser('More?')]) });
  await user.start('the tests pass', ...CHECK);
  await user.reach('needs_answer');
  await user.order('amend', ...CHECK, '--check', 'true');
  await user.reach('met');
  expect(user.requests('verdict')[0].text).toContain('`sh check.sh`: passed; at the start it failed');
});

test('a check that prints something random does not hide an idle model', async () => {
  const user = await steered({ work: turns([bash('echo "seed: $RANDOM"')]) });
  await user.start('--check', 'echo "Randomized with seed $RANDOM, run $(date +%s%N)"; exit 1', '--stall-after', '2');
  expect((await user.reach('stalled')).turns).toBeLessThanOrEqual(3);
});

test("stale evidence names the files that made it so, and a server's log makes nothing stale", async () => {
  const logs = 'while :; do date +%N | tee -a server.log >> events.txt; sleep 0.005; done >/dev/null 2>&1 &';
  const slowly = (reply) => () => new Promise((resolve) => setTimeout(resolve, 60, reply));
  const user = await steered({
    work: turns([bash(logs), bash('echo first'), write('app.js', 'new'), bash('echo second'), slowly(text('Done.'))]),
    verdict: met({ cite: ({ kind }) => kind === 'command' }),
  });
  await user.start('it is done', ...ONE_TURN);
  await user.reach('met');
  const [, first, second] = user.requests('verdict')[0].evidence.filter(({ kind }) => kind === 'command');
  expect([first.line, second.stale]).toEqual([
    expect.stringContaining('(STALE: "app.js" changed after it ran)'),
    false,
  ]);
});
