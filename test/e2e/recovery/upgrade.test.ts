import { execFile } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { askUser, bash, gate, type Scenario, turns, useStack } from '../../support/e2e.js';
import { folderOf } from './parts.js';

const ROOT = fileURLToPath(new URL('../../../', import.meta.url));

const scenario = useStack();

test.each([
  { history: 'can', dropped: '', keepsRun: true },
  { history: 'cannot', dropped: 'void run.wakeAtTimeCap();', keepsRun: false },
])('a goal carries on under a newer worker that $history replay its history', async ({ dropped, keepsRun }) => {
  const { hold, reached, release } = gate();
  const user = await scenario({ work: turns([bash('echo once >> ran'), askUser('May I?'), hold(bash('true'))]) });
  const { stack, workspace, goal, until } = user;
  await goal('down');
  const id = await startWithOlderBuild(user, dropped);
  const folder = folderOf(stack, id);
  const before = await until('needs_answer');
  const run = folder.readRun();

  expect((await goal('up')).stderr).toContain('Replacing the worker');
  await goal('say', 'Yes.');
  await reached;
  expect(folder.readRun()?.id === run?.id).toBe(keepsRun);
  release();

  const after = await until('met');
  expect(after).toMatchObject({ turns: 1, usage: { work: { requests: 4 } } });
  expect(after.workerPid).not.toBe(before.workerPid);
  expect(workspace.read('ran')).toBe('once\n');
});

/** Starts a goal with a copy of this build that is dated earlier, and whose workflow lacks a line. */
async function startWithOlderBuild({ stack, workspace, env }: Scenario, dropped: string) {
  const dist = `${workspace.path}-older/dist`;
  const rewrite = (name: string, from: string | RegExp, to: string) =>
    writeFileSync(join(dist, name), readFileSync(join(dist, name), 'utf8').replace(from, to));
  cpSync(join(ROOT, 'dist'), dist, { recursive: true });
  for (const name of ['package.json', 'node_modules']) symlinkSync(join(ROOT, name), join(dist, '..', name));
  rewrite('worker/build.json', /"builtAt":\d+/, '"builtAt":1');
  rewrite('worker/workflow-bundle.js', dropped, '');

  const command = [join(dist, 'cli/main.js'), 'start', '--json', 'it is done'];
  const options = { cwd: workspace.path, env: { ...stack.env, ...env } };
  return JSON.parse((await promisify(execFile)(process.execPath, command, options)).stdout).id as string;
}
