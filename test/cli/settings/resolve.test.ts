import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { Flags } from '../../../cli/settings/catalog.js';
import { settingsFor } from '../../../cli/settings/resolve.js';
import { useScratch } from './scratch.js';

const { root, home, cwd, writeConfig } = useScratch();
const settings = async (flags: Flags = {}, condition = 'x') =>
  (await settingsFor('goal', condition, flags, { home, cwd })).settings;

const { env } = process;
beforeEach(() => {
  process.env = { ANTHROPIC_API_KEY: 'sk-ant-0123456789' };
  writeConfig('');
});
afterEach(() => {
  process.env = env;
});

test('the defaults are safe', async () => {
  expect(await settings()).toMatchObject({
    caps: { turns: 25, timeMs: 12 * 3_600_000, costUsd: 50, tokens: null, stall: 4 },
    checkTimeoutMs: 30 * 60_000,
    sandbox: true,
    allow: [],
    workspace: cwd,
  });
});

test('a flag beats a stop clause, a variable, the config file and the default, in that order', async () => {
  const maybe = fc.option(fc.integer({ min: 1, max: 999 }), { nil: undefined, freq: 2 });
  await fc.assert(
    fc.asyncProperty(maybe, maybe, maybe, maybe, async (flag, clause, variable, config) => {
      writeConfig(config ? `max_turns = ${config}` : '');
      process.env.GOAL_MAX_TURNS = String(variable ?? '');
      const { caps } = await settings({ maxTurns: flag?.toString() }, clause ? `x or stop after ${clause} turns` : 'x');
      expect(caps.turns).toBe(flag ?? clause ?? variable ?? config ?? 25);
    }),
    { seed: 2 },
  );
});

test('a flag adds to a list of the config, and can turn a switch back', async () => {
  writeConfig('protect = ["LICENSE"]\nsandbox = false');

  expect(await settings({ protect: ['test'], sandbox: true })).toMatchObject({
    protect: ['LICENSE', 'test'],
    sandbox: true,
  });
});

test('a loop has seven days and a cost cap, and no turn or stall cap', async () => {
  writeConfig('max_turns = 3');

  const { caps } = (await settingsFor('loop', 'x', {}, { home, cwd })).settings;

  expect(caps).toEqual({ turns: null, timeMs: 7 * 86_400_000, costUsd: 50, tokens: null, stall: null });
});

test('a model with no known price needs a token cap or a price', async () => {
  await expect(settings({ model: 'local' })).rejects.toThrow(/No price is known.*--max-tokens/);
  expect((await settings({ model: 'local', maxTokens: '2M' })).caps).toMatchObject({ tokens: 2e6, costUsd: null });

  writeConfig('[models.local]\ninput = 0\noutput = 0');
  expect((await settings({ model: 'local' })).caps.costUsd).toBe(50);
});

test.each<[Flags, string]>([
  [{ env: ['ANTHROPIC_API_KEY'] }, 'the model key is never passed'],
  [{ read: [home] }, "is in goal's own state folder"],
  [{ write: [root] }, 'config.toml, which grants permissions'],
])('%j grants too much', async (flags, problem) => {
  await expect(settings(flags)).rejects.toThrow(problem);
});

test('the config file cannot lie in the workspace, even before it exists', async () => {
  process.env.GOAL_CONFIG = join(cwd, 'goal.toml');

  await expect(settings()).rejects.toThrow('lies in the workspace');
});

test("a project's file adds checks and protections, sets up only a worktree, and grants nothing", async () => {
  const writeProject = (text: string) => writeFileSync(join(cwd, '.goal.toml'), text);
  writeProject('check = ["npm test"]\nprotect = "test"\nsetup = "make"');
  expect(await settings({ check: ['tsc'] })).toMatchObject({ checks: ['npm test', 'tsc'], protect: ['test'] });
  const setups = [{}, { queue: true }, { worktree: true, setup: 'none' }].map(
    async (flags) => (await settings(flags)).setup,
  );
  expect(await Promise.all(setups)).toEqual([undefined, 'make', null]);

  for (const line of ['allow = ["*"]', 'sandbox = false', 'max_cost = 900', 'notify = "x"', '[models.x]']) {
    writeProject(`check = "true"\n${line}`);
    await expect(settings()).rejects.toThrow(/line 2: a project's file gives only/);
  }
  rmSync(join(cwd, '.goal.toml'));
});
