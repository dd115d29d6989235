import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer as createHttp2Server, connect } from 'node:http2';
import { type AddressInfo, createServer } from 'node:net';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Client, Connection } from '@temporalio/client';
import { usesCluster } from '../../worker/stack/target.js';
import {
  bash,
  eventually,
  jsonOf,
  newMarker,
  processesWith,
  Scenario,
  Stack,
  type Status,
  turns,
} from '../support/e2e.js';

let server: ChildProcess;
let address: string;
/** It reaches the server through a gateway that demands an API key. */
let here: Stack;
let there: Stack;
let closeGateway: () => unknown;
const cleanUps: (() => unknown)[] = [];

beforeAll(async () => {
  const port = await freePort();
  address = `127.0.0.1:${port}`;
  const flags = ['--headless', '--ip', '127.0.0.1', '--port', `${port}`, '--namespace', 'team'];
  server = spawn(process.env.GOAL_TEMPORAL_BIN ?? 'temporal', ['server', 'start-dev', ...flags], { stdio: 'ignore' });
  const connection = await eventually('the server', () => Connection.connect({ address }).catch(() => undefined));
  const client = new Client({ connection, namespace: 'team' });
  await eventually('the namespace', () => client.workflow.count().catch(() => undefined));
  await connection.close();
  here = new Stack({
    TEMPORAL_ADDRESS: await gatewayDemanding('Bearer cluster-key-0123456789'),
    TEMPORAL_NAMESPACE: 'team',
    TEMPORAL_API_KEY: 'cluster-key-0123456789',
    TEMPORAL_TLS: 'false',
  });
  there = new Stack({ TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: 'team' });
});

afterAll(async () => {
  for (const cleanUp of cleanUps) await cleanUp();
  await Promise.all([here.dispose(), there.dispose()]);
  closeGateway();
  server.kill('SIGKILL');
});

async function busyGoalOn(stack: Stack) {
  const marker = newMarker();
  const scenario = await Scenario.create(stack, { work: turns([bash(`exec -a ${marker} sleep 600`)]) });
  cleanUps.push(() => scenario.dispose());
  const { id } = await scenario.start('the job is done');
  await scenario.eventually('the command', () => processesWith(marker).length > 0);
  return { id, marker, scenario };
}

/** The server's listing lags behind the goal. */
const seenFromHere = (id: string) =>
  eventually('the listing', async () =>
    (await jsonOf<Status[]>(here.run(['list', '--json']))).find((goal) => goal.id === id && goal.state === 'working'),
  );

test('each host runs its own goals, and list, status and clear reach both', async () => {
  const [mine, theirs] = await Promise.all([busyGoalOn(here), busyGoalOn(there)]);
  expect((await here.up()).serverPid).toBeNull();
  expect(await seenFromHere(mine.id)).toMatchObject({ host: null });
  expect(await seenFromHere(theirs.id)).toMatchObject({ host: (await there.up()).taskQueue, state: 'working' });
  expect(await mine.scenario.status(theirs.id.slice(0, 6))).toMatchObject({
    condition: 'the job is done',
    criteria: [{ id: 'C1' }],
    caps: { turns: 25 },
    pending: null,
    workerPid: null,
  });

  for (const command of ['logs', 'diff', 'report', 'pause', 'resume']) {
    const { exitCode, stderr } = await here.run([command, theirs.id]);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('lives on another host')]);
  }

  expect(await jsonOf(here.run(['clear', theirs.id, '--json']))).toMatchObject({ state: 'cleared' });
  await theirs.scenario.until('cleared');
  expect(processesWith(theirs.marker)).toEqual([]);
  expect(processesWith(mine.marker)).toHaveLength(1);
}, 120_000);

test("with the other host's worker down, status reads the memo and changes nothing, and clear terminates", async () => {
  const { id, scenario } = await busyGoalOn(there);
  await seenFromHere(id);
  await there.run(['down']);
  const namingAnotherServer = scenario.goalWith({ env: { TEMPORAL_NAMESPACE: 'default' } }, 'status', id, '--json');
  expect(await jsonOf(namingAnotherServer)).toMatchObject({ state: 'working', workerPid: null });
  expect(await jsonOf(here.run(['status', id, '--json']))).toMatchObject({ state: 'working', reason: null, turns: 0 });
  expect(await jsonOf(here.run(['clear', id, '--json']))).toMatchObject({ state: 'cleared' });
  expect(await scenario.status()).toMatchObject({ state: 'cleared', workerPid: null });

  const requests = scenario.model.requests.length;
  await there.up();
  await scenario.until(({ state, aftermath }) => state === 'cleared' && aftermath);
  expect(scenario.model.requests).toHaveLength(requests);
});

test('a goal is met through a gateway that demands an API key', async () => {
  const scenario = await Scenario.create(here);
  cleanUps.push(() => scenario.dispose());
  expect(await scenario.finish('the job is done')).toMatchObject({ state: 'met' });
  expect(await scenario.goal('list')).toMatchObject({ exitCode: 0 });
});

test('a namespace that does not exist is an error, is not kept, and starts no goal', async () => {
  const stack = new Stack({ TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: 'tema' });
  const scenario = await Scenario.create(stack);
  cleanUps.push(() => scenario.dispose().finally(() => stack.dispose()));
  const { exitCode, stderr } = await scenario.goal('start', 'the job is done');
  expect(exitCode).not.toBe(0);
  expect(stderr).toMatch(/tema.*not found/i);
  expect(usesCluster(stack.home, {})).toBe(false);
  expect(scenario.model.requests).toEqual([]);
});

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** Passes gRPC calls on to the server, if they carry this authorization. */
async function gatewayDemanding(authorization: string) {
  const upstream = connect(`http://${address}`).on('error', () => {});
  const gateway = createHttp2Server().on('stream', (call, headers) => {
    call.on('error', () => {});
    if (headers.authorization !== authorization) {
      call.respond({ 'content-type': 'application/grpc', 'grpc-status': '16' }, { endStream: true });
      return;
    }
    const passed = upstream.request(headers).on('error', () => call.destroy());
    let trailers = {};
    passed.on('trailers', (received) => (trailers = received));
    passed.on('response', (response) => {
      if (call.destroyed) return;
      const isBare = 'grpc-status' in response;
      call.respond(response, { endStream: isBare, waitForTrailers: !isBare });
      call.on('wantTrailers', () => call.sendTrailers(trailers));
      if (!isBare) passed.pipe(call);
    });
    call.on('close', () => passed.destroy()).pipe(passed);
  });
  await once(gateway.listen(0, '127.0.0.1'), 'listening');
  closeGateway = () => [gateway.close(), upstream.destroy()];
  return `127.0.0.1:${(gateway.address() as AddressInfo).port}`;
}
