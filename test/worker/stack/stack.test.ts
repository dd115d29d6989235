import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { serverPort } from '../../../worker/stack/ports.js';
import { describeStack, stopStack, workerPid } from '../../../worker/stack/stack.js';
import { readyWorkerBuild } from '../../../worker/stack/worker-claim.js';
import { eventually } from '../../support/eventually.js';
import { isAlive, processesIn } from '../../support/processes.js';
import { afterTest, newStack, otherInstall, writeScript } from './scratch.js';

const NOTHING_RUNS = { supervisorPid: null, serverPid: null, workerPid: null };

describe('starting', () => {
  test('a database whose creation was cut short is made again, and a port that is taken is given up', async () => {
    const stack = newStack();
    const dying = writeScript(join(stack.root, 'dying'), 'echo torn > "$4"; echo "out of luck" >&2; exit 3');
    const { exitCode, stderr } = await stack.run(['up'], { env: { GOAL_TEMPORAL_BIN: dying } });
    expect(exitCode).not.toBe(0);
    expect(stderr).toMatch(/Temporal server exited with code 3\.\s+out of luck/);
    expect(readFileSync(join(stack.home, 'stack/temporal.db'), 'utf8')).toBe('torn\n');

    const taken = serverPort(stack.home);
    const squatter = createServer((socket) => socket.destroy()).listen(taken, '127.0.0.1');
    afterTest(() => squatter.close());
    const { address, serverPid } = await stack.up();
    expect(isAlive(serverPid)).toBe(true);
    expect(address).not.toBe(`127.0.0.1:${taken}`);

    expect(await stopStack(stack.home)).toBe(true);
    expect(processesIn(stack.home)).toEqual([]);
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
    const stack = newStack();
    const run = stack.run(['worker']);
    process.kill(await eventually('the worker', () => workerPid(stack.home)), 'SIGKILL');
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
