import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { liveClosing, liveEnvironment } from '../../../cli/demo/live.js';
import { hiddenMounts } from '../../../activities/sandbox/shell/hidden.js';
import type { SandboxPolicy } from '../../../activities/sandbox/shell/types.js';
import { findProgram } from '../../../activities/util/programs.js';
import { bash, eventually, ModelServer, processesIn, Stack, turns, write } from '../../support/e2e.js';

const PROJECT = fileURLToPath(new URL('../../..', import.meta.url));

let stack: Stack;
let temp: string;

beforeEach(() => {
  stack = new Stack();
  temp = join(stack.root, 'tmp');
  mkdirSync(temp);
});
afterEach(() => stack.dispose());

const demo = (args = [], env = {}) => stack.run(['demo', ...args], { env: { TMPDIR: temp, ...env } });
const leftovers = () => [...readdirSync(temp).filter((name) => name.startsWith('goal-demo-')), ...processesIn(temp)];

/** A user whose only bwrap is in the cache of tools, where an install leaves it. */
function withCachedBubblewrap() {
  const [PATH, XDG_CACHE_HOME] = [join(stack.root, 'bin-without-bwrap'), join(stack.root, 'cache')];
  const cached = join(XDG_CACHE_HOME, 'goal/tools/bubblewrap/bin');
  for (const folder of [PATH, cached]) mkdirSync(folder, { recursive: true });
  const names = stack.env.PATH.split(':')
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder));
  for (const name of new Set(names)) {
    const program = findProgram(name, stack.env.PATH);
    if (program) symlinkSync(program, join(name === 'bwrap' ? cached : PATH, name));
  }
  return { PATH, XDG_CACHE_HOME };
}

test('with no key, gets its sandbox, turns down a false claim, ends met and leaves nothing', async () => {
  const { exitCode, stdout, stderr } = await demo([], withCachedBubblewrap());
  expect(stderr).toContain('scripted');
  expect(stderr).not.toContain('--no-sandbox');
  expect(stdout + stderr).toMatch(/"drops accents"[^]*all three tests passing/);
  expect(exitCode).toBe(0);
  expect(leftovers()).toEqual([]);
});

test("runs from a package without tests or sources, prints only JSON under --json, and spares the user's model", async () => {
  const pack = ['pack', '--ignore-scripts', '--json', '--no-update-notifier', '--pack-destination', stack.root];
  const [{ filename, files }] = JSON.parse((await execa('npm', pack, { cwd: PROJECT })).stdout);
  expect(files.filter(({ path }) => /^(test|\.ci)\/|\.ts$/.test(path))).toEqual([]);

  await execa('tar', ['-xzf', filename], { cwd: stack.root });
  symlinkSync(join(PROJECT, 'node_modules'), join(stack.root, 'node_modules'));
  const goal = join(stack.root, 'package/dist/cli/main.js');
  expect(statSync(goal).mode & 0o111).toBe(0o111);

  const usersOwn = await ModelServer.start();
  const env = {
    PATH: process.env.PATH,
    HOME: stack.userHome,
    ANTHROPIC_BASE_URL: usersOwn.url,
    ANTHROPIC_API_KEY: 'mine',
  };
  const { exitCode, stdout } = await execa(goal, ['demo', '--json'], { env, extendEnv: false, reject: false });
  await usersOwn.close();
  expect(exitCode).toBe(0);
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).not.toEqual([]);
  expect(usersOwn.requests).toEqual([]);
}, 120_000);

test("--live uses the user's server, config and flags under a $1 cap, says that it works and leaves nothing", async () => {
  const fixed =
    "export const slugify = (title) => title.normalize('NFD').replace(/\\p{M}/gu, '').toLowerCase().match(/\\w+/g).join('-');";
  const usersOwn = await ModelServer.start({ work: turns([bash(`rm slugify.js`), write('slugify.js', fixed)]) });
  mkdirSync(stack.home);
  writeFileSync(join(stack.home, 'config.toml'), 'evaluator_model = "unpriced"\nworktree = true\nmax_cost = 90\n');
  const env = { ANTHROPIC_BASE_URL: usersOwn.url, ANTHROPIC_API_KEY: 'mine' };
  const { exitCode, stdout, stderr } = await demo(['--live', '--model', 'claude-opus-5-5'], env);
  await usersOwn.close();
  expect(stdout + stderr).toMatch(/\$1\.00/);
  expect(stderr).toContain('Your set-up works');
  expect(exitCode).toBe(0);
  const used = new Set(usersOwn.requests.map(({ key, body }) => `${key} ${body.model}`));
  expect(used).toEqual(new Set(['mine unpriced', 'mine claude-opus-5-5']));
  expect(leftovers()).toEqual([]);
});

test('--live says so when there is no key, and the flags of a model need --live', async () => {
  expect(await demo(['--live'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/No API key.*does not work/s),
  });
  expect(await demo(['--model', 'm'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Add --live') });
  expect(leftovers()).toEqual([]);
});

test("--live hides the user's own state folder from the model, wherever it is", () => {
  const stage = { workspace: join(temp, 'sample'), home: join(temp, 'state'), env: {} };
  const policy = { ...stage, env: liveEnvironment(stack.home, stage) } as SandboxPolicy;
  expect(hiddenMounts(policy, [])).toContainEqual({ path: stack.home, access: 'hidden', role: 'state' });
});

test.each([
  ['blocked', /does not work yet: Why/],
  ['turn_cap', /reaches the model, but .*Why/],
])('--live tells what %s means for the set-up', (state, words) => {
  expect(liveClosing({ state, reason: 'Why.', usage: { costUsd: 0, work: { outputTokens: 9 } } })).toMatch(words);
});

test('leaves nothing after Ctrl-C', async () => {
  const run = demo();
  await eventually("the demo's stack", () => processesIn(temp).some(({ command }) => command.includes('start-dev')));
  run.child.kill('SIGINT');
  expect((await run).exitCode).toBe(130);
  expect(leftovers()).toEqual([]);
});
