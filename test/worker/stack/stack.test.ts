import { existsSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { readPlan } from '../../../worker/stack/plan.js';
import { serverPort } from '../../../worker/stack/ports.js';
import { describeStack, stopStack, workerPid } from '../../../worker/stack/stack.js';
import { readyWorkerBuild } from '../../../worker/stack/worker-claim.js';
import { eventually } from '../../support/eventually.js';
import { isAlive, processesIn } from '../../support/processes.js';
import { afterTest, newStack, otherInstall, writeScript } from './scratch.js';

const NOTHING_RUNS = { supervisorPid: null, serverPid: null, workerPid: null };

describe('starting', () => {
  test('commands that race on a cold home start one stack, which keeps its address', async () => {
    const stack = newStack();
    const [first, ...others] = await Promise.all([stack.up(), stack.up(), stack.up()]);
    expect(others).toEqual([first, first]);
    expect(processesIn(stack.home)).toHaveLength(3);

    expect(await stopStack(stack.home)).toBe(true);
    expect(processesIn(stack.home)).toEqual([]);
    expect(await stopStack(stack.home)).toBe(false);
    expect(await stack.up()).toMatchObject({ address: first.address, taskQueue: first.taskQueue });
  });

  test('the server is private, keeps goals for a year, can filter them, and has its web UI', async () => {
    const stack = newStack();
    const { address, uiUrl } = await stack.up();
    const { workflowService, connection } = await stack.temporal();
    const { config } = await workflowService.describeNamespace({ namespace: 'default' });
    const { customAttributes } = await connection.operatorService.listSearchAttributes({ namespace: 'default' });

    expect(address).toMatch(/^127\.0\.0\.1:/);
    expect(statSync(join(stack.home, 'stack/temporal.db')).mode & 0o777).toBe(0o600);
    expect(Number(config.workflowExecutionRetentionTtl.seconds)).toBe(365 * 24 * 3600);
    expect(Object.keys(customAttributes).sort()).toEqual(['GoalState', 'GoalWorkspace']);
    expect((await fetch(uiUrl)).status).toBe(200);
  });

  test('a port that another program has taken is given up', async () => {
    const stack = newStack();
    const taken = serverPort(stack.home);
    const squatter = createServer((socket) => socket.destroy()).listen(taken, '127.0.0.1');
    afterTest(() => squatter.close());
    expect((await stack.up()).address).not.toBe(`127.0.0.1:${taken}`);
  });

  test('a database whose creation was cut short is made again', async () => {
    const stack = newStack();
    const dying = writeScript(join(stack.root, 'dying'), 'echo torn > "$4"; echo "out of luck" >&2; exit 3');
    const { exitCode, stderr } = await stack.run(['up'], { env: { GOAL_TEMPORAL_BIN: dying } });
    expect(exitCode).not.toBe(0);
    expect(stderr).toMatch(/Temporal server exited with code 3\.\s+out of luck/);
    expect(readFileSync(join(stack.home, 'stack/temporal.db'), 'utf8')).toBe('torn\n');

    expect(isAlive((await stack.up()).serverPid)).toBe(true);
  });

  test('a worker that cannot start is reported with its own words, and nothing is left running', async () => {
    const stack = newStack();
    const goal = otherInstall(stack, { 'worker/main.js': 'throw new Error(["no", "such", "luck"].join("-"))' });
    const { exitCode, stderr } = await goal('up');
    expect(exitCode).not.toBe(0);
    expect(stderr).toContain('Error: no-such-luck');
    expect(stderr).toContain('worker.log');
    expect(describeStack(stack.home)).toMatchObject(NOTHING_RUNS);
  });

  test("the starter's secrets do not reach the stack", async () => {
    const stack = newStack({ ANTHROPIC_API_KEY: 'hush', DATABASE_URL: 'hush', NO_PROXY: 'kept' });
    await stack.up();
    const { env } = readPlan(stack.home);
    expect(env.NO_PROXY).toBe('kept');
    expect(Object.values(env)).not.toContain('hush');
  });
});

test('an older worker is replaced, and a newer one is not', async () => {
  const stack = newStack();
  const older = otherInstall(stack, { 'worker/build.json': '{"version":"0.0.1","builtAt":9e15}' });
  await older('up');
  const first = workerPid(stack.home);
  expect(readyWorkerBuild(stack.home).version).toBe('0.0.1');

  const second = (await stack.up()).workerPid;
  expect(isAlive(first)).toBe(false);
  expect(readyWorkerBuild(stack.home).version).not.toBe('0.0.1');

  expect((await older('up')).exitCode).toBe(0);
  expect(workerPid(stack.home)).toBe(second);
});

describe('in the foreground', () => {
  async function foreground() {
    const stack = newStack();
    const run = stack.run(['worker']);
    await eventually('the worker', () => readyWorkerBuild(stack.home));
    return { stack, run };
  }

  test('serves other commands, refuses a second worker, and stops all on Ctrl-C', async () => {
    const { stack, run } = await foreground();
    expect((await stack.up()).supervisorPid).toBe(run.child.pid);
    expect((await stack.run(['worker'])).stderr).toContain('A worker already runs');
    run.child.kill('SIGINT');
    expect((await run).exitCode).toBe(0);
    expect(describeStack(stack.home)).toMatchObject(NOTHING_RUNS);
    expect(existsSync(join(stack.home, 'stack/plan.json'))).toBe(false);
  });

  test("ends with the worker's exit code", async () => {
    const { stack, run } = await foreground();
    process.kill(workerPid(stack.home), 'SIGKILL');
    expect((await run).exitCode).toBe(137);
    expect(describeStack(stack.home)).toMatchObject(NOTHING_RUNS);
  });

  test('leaves nothing when it is killed', async () => {
    const { stack, run } = await foreground();
    run.child.kill('SIGKILL');
    await eventually('the stack to end', () => processesIn(stack.home).length === 0);
    expect(describeStack(stack.home)).toMatchObject(NOTHING_RUNS);
  });
});
