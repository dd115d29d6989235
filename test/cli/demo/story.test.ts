import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { CHECK } from '../../../cli/demo/sample.js';
import { setStage } from '../../../cli/demo/stage.js';
import { story } from '../../../cli/demo/story.js';

const root = mkdtempSync(join(tmpdir(), 'goal-story-'));
afterAll(() => rmSync(root, { recursive: true }));

test("the story's edits fix the sample's real failures, one a turn, away from the user's settings", async () => {
  const userEnv = {
    PATH: process.env.PATH,
    ANTHROPIC_AUTH_TOKEN: 'mine',
    TEMPORAL_ADDRESS: 'mine',
    GOAL_MODEL: 'mine',
  };
  const { workspace, env } = await setStage(root, userEnv);
  expect(Object.values(env)).not.toContain('mine');

  const script = story();
  const failures = () =>
    /fail (\d+)/.exec(spawnSync(CHECK, { shell: true, cwd: workspace, env }).stdout.toString())?.[1];
  const counts = [failures()];
  for (let turn = 1; turn <= 2; turn++) {
    for (let reply = script(''); reply.some(({ type }) => type === 'tool_use'); reply = script('')) {
      for (const { input } of reply.filter(({ name }) => name === 'edit')) {
        const path = join(workspace, input.path);
        writeFileSync(path, readFileSync(path, 'utf8').replace(input.old_text, input.new_text));
      }
    }
    counts.push(failures());
  }
  expect(counts).toEqual(['2', '1', '0']);
});
