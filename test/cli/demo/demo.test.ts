import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { findProgram } from '../../../activities/util/programs.js';
import { eventually, ModelServer, processesIn, Stack } from '../../support/e2e.js';

const PROJECT = fileURLToPath(new URL('../../..', import.meta.url));

let stack: Stack;
let temp: string;

beforeEach(() => {
  stack = new Stack();
  temp = join(stack.root, 'tmp');
  mkdirSync(temp);
});
afterEach(() => stack.dispose());

const demo = (env = {}) => stack.run(['demo'], { env: { TMPDIR: temp, ...env } });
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
  const { exitCode, stdout, stderr } = await demo(withCachedBubblewrap());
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

test('leaves nothing after Ctrl-C', async () => {
  const run = demo();
  await eventually("the demo's stack", () => processesIn(temp).some(({ command }) => command.includes('start-dev')));
  run.child.kill('SIGINT');
  expect((await run).exitCode).toBe(130);
  expect(leftovers()).toEqual([]);
});
