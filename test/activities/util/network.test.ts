import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { redactor, secretNames } from '../../../activities/sandbox/secrets/variables.js';
import { fetchFor } from '../../../activities/util/network/fetch.js';
import { proxyFor } from '../../../activities/util/network/proxy.js';
import { unreachable } from '../../../activities/util/network/unreachable.js';
import { ModelServer } from '../../support/model/index.js';
import { HIDDEN_HOST, portOf, startProxy, startTls } from '../../support/network.js';

const LOGIN = 'ann:p%40ss-Zq81x';
const folder = mkdtempSync(join(tmpdir(), 'goal-network-'));
let server: ModelServer;
let tls: Awaited<ReturnType<typeof startTls>>;
let proxy: Awaited<ReturnType<typeof startProxy>>;

beforeAll(async () => {
  server = await ModelServer.start({}, { modelsApi: true });
  [tls, proxy] = await Promise.all([startTls(server.url, folder), startProxy(decodeURIComponent(LOGIN))]);
});
afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true });
});

const get = (origin: string, env: Record<string, string>) =>
  fetchFor(env)(`${origin}/v1/models/m`).then(
    async (response) => ((await response.json()) as { id: string }).id,
    (error) => `${error.message}. ${error.fix}`,
  );

test.each([
  ['https://a.test', { HTTPS_PROXY: 'http://s:1', HTTP_PROXY: 'http://p:1' }, 'http://s:1'],
  ['https://a.test', { https_proxy: 'lower:1', HTTPS_PROXY: 'http://s:1' }, 'http://lower:1'],
  ['https://a.test', { https_proxy: '', HTTP_PROXY: 'https://p:1/' }, 'https://p:1'],
  ['http://a.test', { HTTPS_PROXY: 'http://s:1' }, undefined],
  ['http://a.test', { http_proxy: 'ann:word@p:1' }, 'http://p:1'],
])('%s under %j goes by %s', (url, env, origin) => {
  expect(proxyFor(new URL(url), env)?.origin).toBe(origin);
});

test.each([
  ...['localhost:11434', 'a.localhost', '127.0.0.2', '[::1]:80', '0.0.0.0'].map((host) => [host, '', true]),
  ...['*', 'x, *', 'b.test', '.b.test', '*.b.test', 'x A.B.TEST', 'b.test:443'].map((list) => ['a.b.test', list, true]),
  ...['', ',', 'b.test:80', 'x.a.b.test', 'est', '10.0.0.0/8'].map((list) => ['a.b.test', list, false]),
  ...['10.1.2.3', '10.0.0.0/8', '10.1.2.3:443'].map((list) => ['10.1.2.3', list, true]),
  ...['2.3', '10.2.0.0/16', '10.0.0.0/99', '10.0.0.0/', 'fd00::/8'].map((list) => ['10.1.2.3', list, false]),
  ...['fd00::1', '[fd00::1]:443', 'fd00::/8'].map((list) => ['[fd00::1]', list, true]),
] as [string, string, boolean][])('%s with NO_PROXY=%j is reached directly: %s', (host, list, isDirect) => {
  for (const name of ['no_proxy', 'NO_PROXY']) {
    expect(proxyFor(new URL(`https://${host}`), { HTTPS_PROXY: 'p:1', [name]: list }) === undefined).toBe(isDirect);
  }
});

test('HTTPS is tunnelled, HTTP is forwarded, and loopback goes round the proxy', async () => {
  const env = { http_proxy: `${LOGIN}@${proxy.address}`, NODE_EXTRA_CA_CERTS: 'certificate.pem', PWD: folder };
  const [secure, plain] = [`${HIDDEN_HOST}:${tls.port}`, `${HIDDEN_HOST}:${portOf(server.url)}`];
  for (const origin of [`https://${secure}`, `http://${plain}`, `https://127.0.0.1:${tls.port}`, server.url]) {
    expect(await get(origin, env)).toBe('m');
  }
  expect(proxy.seen).toEqual([`CONNECT ${secure}`, `GET ${plain}`]);
});

test("one goal's certificate is not trusted for another, and a missing file harms nothing else", async () => {
  const origin = `https://127.0.0.1:${tls.port}`;
  const missing = { NODE_EXTRA_CA_CERTS: join(folder, 'missing.pem') };
  expect(await get(origin, { NODE_EXTRA_CA_CERTS: tls.certificate })).toBe('m');
  expect(await get(origin, {})).toMatch(/certificate of 127.* not trusted.*Set NODE_EXTRA_CA_CERTS/);
  expect(await get(origin, missing)).toMatch(/missing.pem is missing/);
  expect(await get(server.url, missing)).toBe('m');
});

test('each failure has its cause and its fix, and none shows the login', async () => {
  const gone = await ModelServer.start();
  const closed = `127.0.0.1:${portOf(gone.url)}`;
  await gone.close();
  const hidden = `https://${HIDDEN_HOST}:${tls.port}`;
  const through = (address: string) => ({ HTTP_PROXY: address, NODE_EXTRA_CA_CERTS: tls.certificate });
  const working = through(`http://${LOGIN}@${proxy.address}`);
  const cases: [string, Record<string, string>, RegExp][] = [
    [hidden, through(`http://ann:Zq81x@${proxy.address}`), /407.*working login in HTTP_PROXY/],
    [`http://${HIDDEN_HOST}:${portOf(server.url)}`, through(proxy.address), /407.*working login/],
    [hidden, through(`http://${LOGIN}@${closed}`), /the proxy .* refused.*Check HTTP_PROXY/],
    [hidden, through('http://ann:12/Zq81x@p:1'), /HTTP_PROXY is not the address.*percent-encoded/],
    [hidden, through(`socks5://${LOGIN}@${closed}`), /not the address of an HTTP proxy/],
    [hidden, through(`https://${LOGIN}@${proxy.address}`), /TLS could not be agreed.*HTTP_PROXY/],
    [`https://denied.test:${tls.port}`, working, /403.*Have the proxy allow denied.test/],
    [`https://other.test:${tls.port}`, working, /certificate of other.test.*host name/],
    [`http://${closed}`, {}, /refused.*Start the server/],
  ];
  for (const [origin, env, wanted] of cases) {
    const said = await get(origin, env);
    expect(said).toMatch(wanted);
    expect(said).not.toContain('Zq81x');
  }
});

test.each([
  ['ENOTFOUND', /DNS cannot find a.test/],
  ['EAI_AGAIN', /DNS cannot find a.test/],
  ['UND_ERR_CONNECT_TIMEOUT', /^a.test did not answer$/],
])('%s suggests a proxy', (code, cause) => {
  const error = new TypeError('fetch failed', { cause: Object.assign(new Error('failed'), { code }) });
  const { message, fix } = unreachable(error, new URL('https://a.test'), undefined, {});
  expect(message).toMatch(cause);
  expect(fix).toContain('HTTPS_PROXY');
});

test.each([`http://${LOGIN}@p:1`, `${LOGIN}@p:1`])('the password in %s is a secret', (https_proxy) => {
  expect(secretNames({ https_proxy, http_proxy: 'p:1' })).toEqual(['https_proxy']);
  expect(redactor({ https_proxy })(`${https_proxy} and p@ss-Zq81x`)).not.toContain('Zq81x');
});
