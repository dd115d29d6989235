import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join, relative } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import { Connection } from '@temporalio/client';
import { expect, test } from '@jest/globals';
import { UserError } from '../../../activities/util/user-error.js';
import { stackEnvironment } from '../../../worker/stack/make-plan.js';
import { describeStack, stopStack } from '../../../worker/stack/stack.js';
import { temporalTarget, uiUrlFor, usesCluster } from '../../../worker/stack/target.js';
import { Stack } from '../../support/stack.js';
import { afterTest, listener, newFolder, newStack } from './scratch.js';

test('each home has a task queue of its own, and keeps it', async () => {
  const [home, other] = [newFolder(), newFolder()];
  const [first, again, others] = await Promise.all([home, home, other].map((folder) => temporalTarget(folder, {})));
  expect(first).toMatchObject({ local: true, namespace: 'default', connection: { address: first.address } });
  expect(again).toEqual(first);
  expect(others.taskQueue).not.toBe(first.taskQueue);
});

test("naming the local server's address is no switch to a cluster", async () => {
  const home = newFolder();
  const { address } = await temporalTarget(home, {});
  expect(usesCluster(home, { TEMPORAL_ADDRESS: address.replace('127.0.0.1', 'localhost') })).toBe(false);
  expect(usesCluster(home, { TEMPORAL_ADDRESS: '' })).toBe(false);
});

test('an API key turns TLS on', async () => {
  const { address } = await listener();
  const env = { TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: 'team', TEMPORAL_API_KEY: 'key' };
  expect(await temporalTarget(newFolder(), env)).toMatchObject({
    local: false,
    namespace: 'team',
    connection: { address, apiKey: 'key', tls: true },
    uiUrl: undefined,
  });
});

test('a profile is read, with its client certificate', async () => {
  const [home, { address }] = [newFolder(), await listener()];
  const file = join(home, 'temporal.toml');
  writeFileSync(file, `[profile.a]\naddress = "${address}"\ntls = { client_cert_data = "c", client_key_data = "k" }`);
  const { connection } = await temporalTarget(home, { TEMPORAL_CONFIG_FILE: file, TEMPORAL_PROFILE: 'a' });
  expect(connection.address).toBe(address);
  expect(Buffer.from(connection.tls.clientCertPair.key).toString()).toBe('k');
});

test('the worker gets absolute paths to certificates, and no PATH entry from the workspace', () => {
  const [home, workspace] = [newFolder(), newFolder()];
  const env = {
    PATH: `${workspace}/bin:.:/usr/bin`,
    TEMPORAL_ADDRESS: 'cluster.invalid',
    TEMPORAL_TLS_CLIENT_KEY_PATH: relative('.', `${home}/key`),
  };
  expect(stackEnvironment(home, { env, workspace, say() {} })).toMatchObject({
    PATH: '/usr/bin',
    TEMPORAL_TLS_CLIENT_KEY_PATH: `${home}/key`,
  });
});

test.each([
  [{ TEMPORAL_ADDRESS: 'http://cluster.invalid:7233' }, /not of the form host:port/],
  [{ TEMPORAL_ADDRESS: 'cluster.invalid:99999' }, /not of the form host:port/],
  [{ TEMPORAL_PROFILE: 'lost' }, /'lost' not found/],
  [{ TEMPORAL_ADDRESS: 'cluster.invalid', TEMPORAL_TLS_SERVER_CA_CERT_PATH: '/no/ca.pem' }, /\/no\/ca\.pem/],
])('bad settings are refused: %j', async (env, message) => {
  const target = temporalTarget(newFolder(), env);
  await expect(target).rejects.toThrow(UserError);
  await expect(target).rejects.toThrow(message);
});

test('the UI of a cluster is known if it is named, or is Temporal Cloud', () => {
  expect(uiUrlFor('', { GOAL_TEMPORAL_UI: 'https://ui.invalid/' })).toBe('https://ui.invalid');
  expect(uiUrlFor('', { TEMPORAL_ADDRESS: 'a.b.tmprl.cloud:7233' })).toBe('https://cloud.temporal.io');
});

test('an unreachable cluster is an error, and no local server is started in its place', async () => {
  const { server, address } = await listener();
  await once(server.close(), 'close');
  const stack = newStack({ TEMPORAL_ADDRESS: address });
  expect((await stack.run(['up'])).stderr).toContain(`Cannot reach the Temporal server at ${address}`);
  expect(describeStack(stack.home)).toMatchObject({ supervisorPid: null, serverPid: null });
});

test('on a cluster that demands a client certificate only the worker runs, for every shell until `down`', async () => {
  const { address } = await Stack.shared().up();
  const folder = newFolder();
  const issue = (name, ...flags) => {
    const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.pem`;
    execFileSync('openssl', [...request.split(' '), ...flags], { cwd: folder, stdio: 'pipe' });
    return { cert: readFileSync(join(folder, `${name}.pem`)), key: readFileSync(join(folder, `${name}.key`)) };
  };
  const { cert: ca } = issue('ca');
  const signed = '-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:gateway'.split(
    ' ',
  );
  issue('client', ...signed);
  const gateway = createTlsServer(
    { ...issue('gateway', ...signed), ca, requestCert: true, ALPNProtocols: ['h2'] },
    (socket) => pipeline(socket, connect(Number(address.split(':')[1]), '127.0.0.1'), socket, () => {}),
  );
  await once(gateway.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => gateway.close());

  const cluster = `127.0.0.1:${gateway.address().port}`;
  const stack = newStack({
    TEMPORAL_ADDRESS: cluster,
    TEMPORAL_TLS_SERVER_NAME: 'gateway',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: join(folder, 'ca.pem'),
  });
  expect((await stack.run(['up'])).stderr).toContain('The background processes did not start');

  const env = {
    TEMPORAL_TLS_CLIENT_CERT_PATH: join(folder, 'client.pem'),
    TEMPORAL_TLS_CLIENT_KEY_PATH: join(folder, 'client.key'),
  };
  expect(await stack.run(['up'], { env })).toMatchObject({ exitCode: 0 });
  expect(describeStack(stack.home)).toMatchObject({ serverPid: null, workerPid: expect.any(Number), address: cluster });
  expect(await temporalTarget(stack.home, {})).toMatchObject({ local: false, address: cluster });
  const connection = await Connection.connect((await temporalTarget(stack.home, {})).connection);
  afterTest(() => connection.close());
  expect((await connection.workflowService.getSystemInfo({})).serverVersion).toMatch(/^\d/);

  for (const other of [
    { TEMPORAL_ADDRESS: (await listener()).address },
    { TEMPORAL_ADDRESS: cluster, TEMPORAL_NAMESPACE: 'b' },
  ]) {
    await expect(temporalTarget(stack.home, other)).rejects.toThrow(`the running worker uses ${cluster}`);
  }

  await stopStack(stack.home);
  expect(usesCluster(stack.home, {})).toBe(false);
});
