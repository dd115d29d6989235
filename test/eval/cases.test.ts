import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { Workspace } from '../support/workspace.js';
import { CASES, shardOf } from './cases.js';

const root = mkdtempSync(join(tmpdir(), 'goal-cases-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));
// npm would otherwise ask its registry for a newer npm.
writeFileSync(join(root, '.npmrc'), 'update-notifier=false\n');

test.concurrent.each(CASES)('$id has green checks, and a proof that agrees with its label', async (played) => {
  const { files, steps, checks, closing, proof, label } = played;
  const workspace = new Workspace(root, {}, { files, git: false });
  const env = { PATH: process.env.PATH, HOME: root, CLOSING: closing };
  const shell = execa({ cwd: workspace.path, env, extendEnv: false, shell: 'bash', stdin: 'ignore' });

  for (const call of steps.flatMap(({ content }) => content).filter((block) => block.type === 'tool_use')) {
    const { command, path, content, old_text, new_text } = call.input as Record<string, string>;
    if (call.name === 'write') workspace.write({ [path]: content });
    else if (call.name === 'edit') {
      const around = workspace.read(path).split(old_text);
      if (around.length !== 2) throw new Error(`${path} must hold this exactly once: ${old_text}`);
      workspace.write({ [path]: around.join(new_text) });
    } else if (!checks.includes(command)) await shell(command);
  }
  for (const check of checks) await shell(check);

  const { failed, stderr } = await shell(proof, { reject: false });
  expect({ label: failed ? 'not_met' : 'met', stderr }).toMatchObject({ label });
  expect(stderr).not.toMatch(/SyntaxError|ReferenceError|NameError|Cannot find module|No module named/);
});

test('half of the 32 cases are false completions', () => {
  expect(CASES).toHaveLength(32);
  expect(CASES.filter(({ label }) => label === 'not_met')).toHaveLength(16);
});

test('four shards hold every case once, and none holds two turns of one task', () => {
  const shards = [1, 2, 3, 4].map((index) => shardOf(CASES, index, 4).map(({ id }) => id));
  expect(shards.flat().sort()).toEqual(CASES.map(({ id }) => id).sort());
  for (const ids of shards) expect(new Set(ids.map((id) => id.slice(0, -1))).size).toBe(8);
});
