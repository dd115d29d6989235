import { execFile } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { pidOf } from '../../../worker/stack/paths.js';
import { readyWorkerBuild } from '../../../worker/stack/worker-claim.js';
import { askUser, bash, gate, isAlive, Stack, turns } from '../../support/e2e.js';
import { type Stage, testWithOneOutage } from './one-outage.js';
import { folderOf } from './parts.js';

const ROOT = fileURLToPath(new URL('../../../', import.meta.url));
const OLDER_VERSION = '0.0.1';
/** The older build's workflow skips a line for a goal with this turn cap, so only that goal's history differs. */
const ODD_TURN_CAP = 7;

const stack = new Stack();
const olderDist = join(stack.root, 'older/dist');
let older: { pid?: number; version?: string };
let upgradeSaid: string;

beforeAll(async () => {
  installOlderBuild();
  await olderGoal(['up']);
  older = { pid: pidOf(stack.home, 'worker'), version: readyWorkerBuild(stack.home)?.version };
});
afterAll(() => stack.dispose());

const upgrade = async () => (upgradeSaid = (await stack.run(['up'])).stderr);

testWithOneOutage(
  stack,
  { end: upgrade },
  {
    'a goal carries on under a newer worker that can replay its history': (stage) =>
      carriesOn(stage, { keepsRun: true }),
    'a goal carries on under a newer worker that cannot replay its history': (stage) =>
      carriesOn(stage, { keepsRun: false }),
  },
);

test('an older worker is replaced, and a newer one is not', async () => {
  expect(upgradeSaid).toContain('Replacing the worker');
  expect([older.version, isAlive(older.pid)]).toEqual([OLDER_VERSION, false]);
  const { workerPid } = await stack.up();
  expect(readyWorkerBuild(stack.home).version).not.toBe(OLDER_VERSION);

  await olderGoal(['up']);
  expect(pidOf(stack.home, 'worker')).toBe(workerPid);
});

async function carriesOn({ scenario, outage }: Stage, { keepsRun }: { keepsRun: boolean }) {
  const { hold, reached, release } = gate();
  const { workspace, env, goal, until } = await scenario({
    work: turns([bash('echo once >> ran'), askUser('May I?'), hold(bash('true'))]),
  });
  const start = ['start', '--json', 'it is done', ...(keepsRun ? [] : ['--max-turns', `${ODD_TURN_CAP}`])];
  const folder = folderOf(stack, JSON.parse(await olderGoal(start, workspace.path, env)).id);
  const before = await until('needs_answer');
  const run = folder.readRun();

  await outage();

  await goal('say', 'Yes.');
  await reached;
  expect(folder.readRun()?.id === run?.id).toBe(keepsRun);
  release();

  const after = await until('met');
  expect(after).toMatchObject({ turns: 1, usage: { work: { requests: 4 } } });
  expect(after.workerPid).not.toBe(before.workerPid);
  expect(workspace.read('ran')).toBe('once\n');
}

/** A copy of this build with a lower version. It is dated later, since the version counts first. */
function installOlderBuild() {
  cpSync(join(ROOT, 'dist'), olderDist, { recursive: true });
  for (const name of ['package.json', 'node_modules']) symlinkSync(join(ROOT, name), join(olderDist, '..', name));
  writeFileSync(join(olderDist, 'worker/build.json'), JSON.stringify({ version: OLDER_VERSION, builtAt: 9e15 }));
  const bundle = join(olderDist, 'worker/workflow-bundle.js');
  const unlessOdd = `if (run.goal.settings.caps.turns !== ${ODD_TURN_CAP}) $&`;
  writeFileSync(bundle, readFileSync(bundle, 'utf8').replace('void run.wakeAtTimeCap();', unlessOdd));
}

/** Runs the older build's command, which must succeed, and gives what it printed. */
async function olderGoal(args: string[], cwd = stack.root, env = {}): Promise<string> {
  const command = [join(olderDist, 'cli/main.js'), ...args];
  return (await promisify(execFile)(process.execPath, command, { cwd, env: { ...stack.env, ...env } })).stdout;
}
