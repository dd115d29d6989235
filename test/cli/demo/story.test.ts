import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { CHECK } from '../../../cli/demo/sample.js';
import { setStage } from '../../../cli/demo/stage.js';
import { story } from '../../../cli/demo/story.js';
import { assistant, connect, user } from './model/connect.js';

const root = mkdtempSync(join(tmpdir(), 'goal-story-'));
afterAll(() => rmSync(root, { recursive: true }));

test("the story's edits mend the sample's real failures, one a turn, away from the user's settings", async () => {
  const userEnv = {
    PATH: process.env.PATH,
    ANTHROPIC_AUTH_TOKEN: 'mine',
    TEMPORAL_ADDRESS: 'mine',
    GOAL_MODEL: 'mine',
  };
  const { workspace, env } = await setStage(root, userEnv);
  expect(Object.values(env)).not.toContain('mine');

  const { ask } = await connect(story(0));
  const failures = () =>
    /fail (\d+)/.exec(spawnSync(CHECK, { shell: true, cwd: workspace, env }).stdout.toString())?.[1];
  const counts = [failures()];
  for (const turn of [1, 2]) {
    const messages = [user(`<turn number="${turn}">`)];
    for (let reply = await ask({ messages }); reply.stop_reason === 'tool_use'; reply = await ask({ messages })) {
      const calls = reply.content.filter(({ type }) => type === 'tool_use');
      for (const { input } of calls.filter(({ name }) => name === 'edit')) {
        const path = join(workspace, input.path);
        writeFileSync(path, readFileSync(path, 'utf8').replace(input.old_text, input.new_text));
      }
      messages.push(assistant(reply.content), user(calls.map(({ id }) => ({ type: 'tool_result', tool_use_id: id }))));
    }
    counts.push(failures());
  }
  expect(counts).toEqual(['2', '1', '0']);
});
