import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { limitsOf } from '../../../../activities/sandbox/shell/limits.js';
import { freePrivateTmp } from '../../../../activities/sandbox/shell/private-tmp.js';
import { listFromPs } from '../../../../activities/sandbox/shell/process-table.js';
import { eventually } from '../../../support/eventually.js';
import { processesWith } from '../../../support/processes.js';
import { nap, put, scene } from './scene.js';

const MB = 2 ** 20;
/** Holds that much memory, since nothing reads what it has to write. */
const hold = (megabytes, sleep = nap()) => `dd if=/dev/zero bs=${megabytes}M count=1 2>/dev/null | ${sleep}`;
const fill = (path, megabytes) => `head -c ${megabytes}M /dev/zero >> ${path}`;
const isRunning = (sleep) => processesWith(sleep).some(({ command }) => command === sleep);
const KILLED_FOR_MEMORY = /\[Killed.*reached [\d.]+ MB, over the limit of 30 MB\..*--max-memory/;

test('a goal that was stored without limits gets the defaults, and none lifts them', () => {
  const { policy } = scene();
  const { memory, tmp } = limitsOf(policy());
  expect([memory > 0, memory <= totalmem() / 2, tmp]).toEqual([true, true, 4096 * MB]);
  expect(limitsOf(policy({ maxMemory: null, maxTmp: null }))).toEqual({ memory: Infinity, tmp: Infinity });
});

test('memory is bounded wherever a command runs, and the next command works', async () => {
  const cases = [
    [`${hold(20)} & ${hold(20)}`, {}, {}],
    [`${fill('/dev/shm/big', 40)}; ${nap()}`, {}, {}],
    [hold(40), {}, { by: 'check' }],
    [hold(40), {}, { outside: true }],
    [`(setsid sh -c '${hold(40)}' &); ${nap()}`, { sandbox: false }, {}],
  ];
  const tryCase = async ([command, changes, purpose]) => {
    const { run, say } = scene().open({ maxMemory: 30 * MB, ...changes });
    const result = await run(`echo begun; ${command}`, purpose);
    expect(result).toMatchObject({ exitCode: 137, timedOut: false, passedLimit: 'memory' });
    expect(result.output).toMatch(/^begun\n/);
    expect(result.output).toMatch(KILLED_FOR_MEMORY);
    expect(await say('cat /proc/self/oom_score_adj')).toBe('1000');
  };
  await Promise.all(cases.map(tryCase));
});

test('pages that processes share count once', async () => {
  const { say } = scene().open({ maxMemory: 30 * MB });
  expect(await say(`printf -v big %4000000s; for _ in {1..12}; do (sleep 1.2; :) & done; wait; echo done`)).toBe(
    'done',
  );
});

test("a check and the model's processes count together, and the model hears once that its own were ended", async () => {
  const { run, say } = scene().open({ maxMemory: 30 * MB });
  const sleep = nap();
  await say(`${hold(22, sleep)} &`);
  await eventually('it to start', () => isRunning(sleep));
  const check = run(`${hold(12)} & until [ -e go ]; do sleep 0.05; done`, { by: 'check' });
  await eventually('it to be killed', () => !isRunning(sleep));
  expect(await say('touch go; echo next')).toMatch(
    /^\[Since your last.*30 MB\. That ended your background .*\]\nnext$/,
  );
  expect(await check).toMatchObject({ exitCode: 0, output: '' });
  expect(await say('echo next')).toBe('next');
});

test("an MCP server's end is told with its errors, or else with the next command", async () => {
  const { open, workspace } = scene();
  const { shell, say } = open({ maxMemory: 30 * MB });
  const start = async () => {
    const piped = await shell.pipe({ argv: ['sh', '-c', `read _; ${hold(40)}`], env: {}, cwd: workspace });
    piped.stdin.write('\n');
    await new Promise((resolve) => piped.stdout.resume().once('close', resolve));
    return piped;
  };
  const [asked, unasked] = await Promise.all([start(), start()]);
  expect(asked.errors()).toMatch(KILLED_FOR_MEMORY);
  expect(await say('true')).toMatch(/^\[Since your last command.*That ended an MCP server\.[^\n]*$/);
  await Promise.all([asked.stop(), unasked.stop()]);
});

test('a /tmp that is over its limit may be cleaned but not grown, also in a later shell', async () => {
  const { open } = scene();
  const first = open({ maxTmp: 2 * MB });
  const grow = `for _ in {1..200}; do ${fill('/tmp/big', 1)}; sleep 0.1; done`;
  const killed = {
    exitCode: 137,
    passedLimit: 'tmp',
    output: expect.stringMatching(/\/tmp reached [\d.]+ MB, over the limit of 2 MB.*delete.*--max-tmp/),
  };
  expect(await first.run(grow)).toMatchObject(killed);
  expect(await first.say('echo small > /tmp/note; sleep 0.7; cat /tmp/note')).toBe('small');
  expect(await first.run(grow, { by: 'check' })).toMatchObject(killed);
  await first.shell.close();

  const later = open({ maxTmp: 2 * MB });
  expect(await later.say('sleep 0.7; rm /tmp/big; ls /tmp/note')).toBe('/tmp/note');
  expect(await later.run(grow)).toMatchObject(killed);
});

test('freeing a /tmp takes read-only folders, and follows no symlink', async () => {
  const { policy, workspace, host } = scene();
  const { folder } = policy();
  put(join(workspace, 'kept'), '');
  put(join(folder, 'tmp/deep/file'), '');
  put(join(folder, 'freed-tmp-earlier/file'), '');
  mkdirSync(join(folder, 'tmp/locked/inner'), { recursive: true });
  host(`chmod 0 ${folder}/tmp/locked`);
  symlinkSync(workspace, join(folder, 'tmp/link'));
  freePrivateTmp([folder, `${folder}-never-opened`]);
  expect(existsSync(join(folder, 'tmp'))).toBe(false);
  await eventually('the files to go', () => readdirSync(folder).length === 0);
  expect(readdirSync(workspace)).toEqual(['kept']);
});

test('ps, which serves macOS, is read correctly', async () => {
  const own = (await listFromPs()).find(({ pid }) => pid === process.pid);
  expect(own?.parent).toBe(process.ppid);
  expect(Math.abs(Math.log2(own.bytes / process.memoryUsage.rss()))).toBeLessThan(1);
});
