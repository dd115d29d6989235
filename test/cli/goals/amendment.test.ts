import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, expect, test } from '@jest/globals';
import { namedIn, withheldVariables } from '../../../activities/sandbox/secrets/wanted.js';
import { addAction, redefines } from '../../../activities/store/actions.js';
import { GoalFolder } from '../../../activities/store/goal-folder.js';
import type { Changes, Settings } from '../../../activities/store/settings.js';
import { changesFor } from '../../../cli/goals/amendment.js';
import { fromDefaults } from '../../../cli/settings/parse.js';
import { changesFrom } from '../../../cli/settings/resolve.js';
import { withChanges } from '../../../workflows/state/after-action.js';

const home = realpathSync(mkdtempSync(join(tmpdir(), 'goal-amendment-')));
const realEnv = process.env;
afterEach(() => void (process.env = realEnv));
afterAll(() => rmSync(home, { recursive: true }));

const LISTS = { checks: ['a'], protect: ['a'], allow: ['a'], passEnv: ['a'], read: ['/a'], write: ['/a'] };
const LOOP: Changes = { kind: 'loop', caps: { turns: null, stall: null } };
let goals = 0;

function goalWith(changes: Changes = {}): GoalFolder {
  const usual = { ...changesFrom({ ...fromDefaults(), maxTokens: null }), ...LISTS, condition: '', models: {} };
  const folder = new GoalFolder(home, `abcdef-${++goals}`);
  addAction(folder, { kind: 'start', settings: withChanges(usual as Settings, changes) });
  return folder;
}

test('checks are replaced, and every other list is added to', () => {
  const asked = { checks: ['b'], protect: ['b', 'a'], allow: ['b'], passEnv: ['b'], read: ['/b'], write: ['/b'] };
  expect(changesFor(goalWith(), { asked })).toEqual({
    checks: ['b'],
    protect: ['a', 'b'],
    allow: ['a', 'b'],
    passEnv: ['a', 'b'],
    read: ['/a', '/b'],
    write: ['/a', '/b'],
  });
  expect(changesFor(goalWith(), { asked: { allow: ['b'] }, dropsAllow: true })).toEqual({ allow: ['b'] });
  expect(changesFor(goalWith(), { asked: {}, dropsAllow: true })).toEqual({ allow: [] });
});

test.each<[Changes, Changes, string]>([
  [{}, { passEnv: ['ANTHROPIC_API_KEY'] }, 'the model key is never passed'],
  [{}, { read: [join(home, 'goals')] }, "is in goal's own state folder"],
  [{}, { write: [join(home, '..')] }, 'which grants permissions'],
  [{}, { model: 'unheard-of' }, 'No price is known'],
  [{}, { checks: [] }, 'nothing to judge by'],
  [LOOP, { protect: ['b'] }, 'protects no files'],
  [LOOP, { caps: { turns: 3 } }, 'no turn or stall cap'],
])('a goal of %j refuses %j', (goal, asked, message) => {
  process.env = { ANTHROPIC_API_KEY: 'sk-ant-scripted-0123456789', GOAL_CONFIG: join(home, 'config.toml') };
  expect(() => changesFor(goalWith(goal), { asked })).toThrow(message);
});

test('only the condition, the checks, the protected files and the access void a verdict', () => {
  const voiding = [{ condition: 'c' }, { checks: [] }, { protect: ['a'] }, { read: ['/a'] }, { network: false }];
  const others = [{ caps: { turns: 2 } }, { model: 'm' }, { allow: ['a'] }, { notify: 'n' }, { ask: true }];
  expect([...voiding, ...others].filter(redefines)).toEqual(voiding);
});

test('a check lacks a variable only if it names it, and --env could let it in', () => {
  const value = 'q8Zr2LmX7vB4nT9cK5wY';
  const env = { ANTHROPIC_API_KEY: 'sk-ant-scripted-0123456789', A_TOKEN: value, B_TOKEN: value, C_TOKEN: value };
  const names = withheldVariables({ ...env, PORT: '80' }, ['C_TOKEN']);
  expect(names).toEqual(['A_TOKEN', 'B_TOKEN']);
  expect(namedIn("KeyError: 'A_TOKEN'; MY_B_TOKEN; [redacted B_TOKEN]", names)).toEqual(['A_TOKEN']);
});
