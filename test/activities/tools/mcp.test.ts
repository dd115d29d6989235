import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { textOf } from '../../../activities/journal/conversation.js';
import { JournalState } from '../../../activities/journal/state.js';
import { definitionsFor } from '../../../activities/tools/mcp/definitions.js';
import { isOpenToAudit, mcpDecision, serversForAudit } from '../../../activities/tools/mcp/permission.js';
import { ServerTools } from '../../../activities/tools/mcp/server-tools.js';
import { McpServers } from '../../../activities/tools/mcp/servers.js';
import { listen, PROJECT, stdioServer } from '../../support/mcp.js';
import { HIDDEN_HOST, startProxy } from '../../support/network.js';
import { newMarker, processesWith } from '../../support/processes.js';
import { LIVE_KEY } from '../../support/secrets.js';
import { onCleanup, put, scene } from '../sandbox/shell/scene.js';

let http;
beforeAll(async () => (http = await listen('open-sesame')));
afterAll(() => http.close());

/** A server's tools on a real shell, with every call allowed. */
function toolsOf(definition, policy = {}, env = {}) {
  const { open, workspace } = scene();
  const { shell, say } = open({ read: [PROJECT], ...policy });
  const servers = new McpServers(shell, workspace, env);
  onCleanup(() => servers.close());
  const server = { name: 's', type: 'stdio', args: [], env: {}, folder: '', secrets: [], ...definition };
  const user = {
    role: 'work',
    servers: async () => servers,
    changing: (work) => work(),
    hasBegun: () => false,
    once: (_call, _wanted, act) => act(),
  };
  const journal = { state: new JournalState(), append: () => {} };
  const control = { signal: new AbortController().signal, doing: () => {} };
  const tools = new ServerTools(server, user, journal, undefined, control);
  const call = async (tool: string, input = {}) => textOf((await tools.run(`mcp__s__${tool}`, input, {})).content);
  return { call, shell, say, workspace };
}

const script = (text: string, more = {}) => ({ command: 'sh', args: ['-c', text], ...more });

test.each([
  ['exits', script('echo no database >&2; exit 2'), /it exited.*\nno database\n\[exit code 2\]/],
  ['is silent', script('sleep 600', { startTimeoutMs: 100 }), /did not answer within 100ms/],
  ['floods stdout', script('yes'), /sent over 32 MB or 10000 lines/],
  ['sends one endless line', script('cat /dev/zero'), /sent over 32 MB/],
  ['floods stderr', script('yes >&2', { startTimeoutMs: 100 }), /did not answer/],
  ['lacks its secret', script('true', { secrets: ['A_TOKEN'] }), /secret A_TOKEN is not known/],
])('a server that %s as it starts gives a short, clear result', async (_, definition, cause) => {
  const text = await toolsOf(definition).call('token');
  expect(text).toMatch(cause);
  expect(text.length).toBeLessThan(2500);
});

test('a server outlives a bad call, comes back after a crash, and is no background process', async () => {
  const { call, shell, say, workspace } = toolsOf({ ...stdioServer(), env: { TOKEN: "it's $HOME" } });
  expect(await call('append', { path: 1 })).toMatch(/path/);
  expect(await call('nothing')).toMatch(/no such tool[^]*append/);
  expect(await call('append', { path: '[redacted KEY]' })).toContain('stands for a secret');
  expect(await call('crash')).toMatch(/it exited[^]*out of luck/);
  expect(await call('any_tool', { tool: 'token', input: {} })).toBe("my token is it's $HOME");
  expect([await shell.hasBackground(), await shell.backgroundSince()]).toEqual([false, undefined]);

  const long = await call('long', { mb: 1 });
  expect(long.length).toBeLessThan(17_000);
  expect(await say(`wc -l < ${/output is in (\S+)\]/.exec(long)?.[1]}`)).toBe('150001');
  await call('append', { path: 'made' });
  expect(readFileSync(join(workspace, 'made'), 'utf8')).toBe('line\n');
});

test('a server is started again once there is a new env file to mask', async () => {
  const marker = newMarker();
  const { call, workspace } = toolsOf(stdioServer(marker));
  await call('token');
  const [{ pid }] = processesWith(marker);
  put(join(workspace, '.env'), `STRIPE_KEY=${LIVE_KEY}\n`);
  await call('token');
  expect(processesWith(marker).map((each) => each.pid === pid)).toEqual([false]);
});

test('a server that hangs in a call is stopped, without a sandbox too', async () => {
  const marker = newMarker();
  const servers = toolsOf({ ...stdioServer(marker), timeoutMs: 300 }, { sandbox: false });
  expect(await servers.call('append', { path: 'a', hang: true })).toMatch(
    /all, part or none.*did not answer within 300ms/,
  );
  expect(processesWith(marker)).toEqual([]);
});

test('an HTTP server that wants a sign-in, floods or is not there gives a clear result', async () => {
  const at = (url: string, token: string, more = {}) =>
    toolsOf({ type: 'http', url, headers: { Authorization: `Bearer ${token}` }, ...more });
  expect(await at(http.url, 'wrong').call('token')).toContain('wants a sign-in');
  expect(await at(http.url, 'open-sesame').call('long', { mb: 33 })).toContain('sent over 32 MB');
  const gone = await listen('');
  gone.close();
  expect(await at(gone.url, '').call('token')).toContain('ECONNREFUSED');
});

test("an HTTP server is reached through the goal's proxy", async () => {
  const proxy = await startProxy();
  const url = http.url.replace('127.0.0.1', HIDDEN_HOST);
  const server = { type: 'http', url, headers: { Authorization: 'Bearer open-sesame' } };
  await toolsOf(server, {}, { HTTP_PROXY: proxy.address }).call('token');
  expect(proxy.seen.filter((line) => line === `POST ${new URL(url).host}`).length).toBeGreaterThan(2);
});

test('tools that the API would refuse are renamed or left to one tool that reaches all', () => {
  const tool = (name: string, inputSchema = {}) => ({ name, inputSchema: { type: 'object', ...inputSchema } });
  const odd = [
    tool('a.b'),
    tool('a_b'),
    tool('x'.repeat(99)),
    tool('or', { anyOf: [] }),
    tool('no', { properties: { 'a b': {} } }),
  ];
  const definitions = definitionsFor('my server', odd);
  expect(definitions.map(({ name }) => name.replace(/[\da-f]{6}$/, 'HASH').replace(/x+/, 'x'))).toEqual(
    ['a_b_HASH', 'a_b', 'x_HASH', 'or', 'any_tool'].map((name) => `mcp__my_server__${name}`),
  );
  expect(definitions.filter(({ name, input_schema }) => name.length > 64 || 'anyOf' in input_schema)).toEqual([]);
  const many = Array.from({ length: 5000 }, (_, at) => tool(`t${at}`));
  expect(JSON.stringify(definitionsFor('s', many)).length).toBeLessThan(62_000);
});

const SETTINGS = { allow: [], rules: [], ask: false, network: true };
const CLICK = { server: { name: 'web', type: 'stdio' }, tool: 'page_click', isReadOnly: false, input: {} };
const RULES = [{ pattern: 'mcp web *', reason: 'Browse' }];

test.each([
  [{}, {}, 'pause'],
  [{ isReadOnly: true }, {}, 'allow'],
  [{ isReadOnly: true }, { ask: true }, 'pause'],
  [{ isReadOnly: true }, { rules: RULES }, 'pause'],
  [{}, { ask: true, allow: ['mcp web page_click'] }, 'allow'],
  ...['mcp web *', 'mcp * page_click', 'mcp *', 'mcp web page_*'].map((each) => [{}, { allow: [each] }, 'allow']),
  ...['mcp web', 'mcp we *', 'mcp web page', 'mcp web page.click', 'git web *'].map((each) => [
    {},
    { allow: [each] },
    'pause',
  ]),
])('a call %j under %j: %s', (call, settings, decision) => {
  expect(mcpDecision({ ...CLICK, ...call }, { ...SETTINGS, ...settings }).decision).toBe(decision);
});

test.each([
  [{}, { allow: ['mcp *'] }, false],
  [{ isReadOnly: true }, {}, true],
  [{ isReadOnly: true }, { rules: RULES }, false],
  [{ input: { url: 'http://localhost:3000/a' } }, {}, true],
  [{ input: { url: 'http://localhost:3000/a', method: 'DELETE' } }, {}, false],
  [{ input: { url: 'http://localhost@example.invalid/' } }, {}, false],
  [{}, { network: false }, true],
  [{ server: { name: 'web', type: 'http' } }, { network: false }, false],
])('a call of the audit %j under %j: %s', (call, settings, isOpen) => {
  expect(isOpenToAudit({ ...CLICK, ...call }, { ...SETTINGS, ...settings })).toBe(isOpen);
});

test('the audit gets no stdio server that holds a secret', () => {
  const mcpServers = [
    { type: 'stdio', secrets: ['KEY'] },
    { type: 'stdio', secrets: [] },
    { type: 'http', secrets: ['KEY'] },
  ];
  expect(serversForAudit({ mcpServers, ask: false })).toEqual(mcpServers.slice(1));
});
