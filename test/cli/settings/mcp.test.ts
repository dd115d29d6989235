import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from '@jest/globals';
import { addAction } from '../../../activities/store/actions.js';
import { GoalFolder } from '../../../activities/store/goal-folder.js';
import { withSecrets } from '../../../activities/store/mcp-server.js';
import { chooseServers, withServerSecrets } from '../../../cli/settings/mcp/choose.js';
import { useScratch } from './scratch.js';

const { root, home, cwd, writeConfig } = useScratch();
const SECRET = 'Zq81kfP03mXw77LrYt55nb';
const ENV = {
  HOME: root,
  MCP_TIMEOUT: '9000',
  PORT: '81',
  MY_TOKEN: 'Hs72kdW91pLq03Zx',
  ANTHROPIC_API_KEY: 'sk-ant-scripted-0123456789',
};
const [project, claude] = [join(cwd, '.mcp.json'), join(root, '.claude.json')];
const define = (path: string, mcpServers: object, more = {}) =>
  writeFileSync(path, JSON.stringify({ mcpServers, ...more }));
const choose = (mcp: string[], from = cwd) => chooseServers({ mcp }, { home, cwd: from }, { passEnv: [] }, ENV);

beforeEach(() => {
  for (const path of [project, claude, writeConfig('')]) rmSync(path, { force: true });
});

test("the user's own definitions come before the project's, and the rest is left off unchecked", async () => {
  const as = (command: string, ...names: string[]) => Object.fromEntries(names.map((name) => [name, { command }]));
  const config = writeConfig('mcp = ["a"]\n[mcp_servers.a]\ncommand = "config"');
  define(claude, as('user', 'a', 'b', 'c'), {
    projects: { [cwd]: { mcpServers: as('local', 'b') }, '/x': { mcpServers: as('x', 'x') } },
  });
  define(project, { ...as('project', 'a', 'c', 'd'), broken: 7 });
  for (const folder of ['.git', 'deep']) mkdirSync(join(cwd, folder));

  expect(await choose(['b', 'c', 'd'], join(cwd, 'deep'))).toMatchObject({
    on: [
      { command: 'config', source: config, folder: 'deep' },
      { command: 'local', source: claude },
      { command: 'user', source: claude },
      { command: 'project', source: project, folder: '' },
    ],
    off: [{ name: 'broken', source: project }],
  });
});

test('plain variables are filled in at the start, and secret ones only when the server starts', async () => {
  define(project, {
    a: { command: '${CLAUDE_PROJECT_DIR}/a', args: ['${PORT}', '${NONE:-x}', '${MY_TOKEN}', 5], timeout: '500' },
  });
  const [server] = (await choose(['a+MY_TOKEN'])).on;
  expect(server).toMatchObject({ args: ['81', 'x', '${MY_TOKEN}', '5'], timeoutMs: 500, startTimeoutMs: 9000 });
  expect(withSecrets(server, ENV, '/w')).toMatchObject({ command: '/w/a', args: ['81', 'x', ENV.MY_TOKEN, '5'] });
});

test.each([
  { url: 'https://a.invalid', headers: { Authorization: `Bearer ${SECRET}` } },
  { url: 'https://a.invalid', headers: { 'X-Team': SECRET, Accept: 'application/json' } },
  { url: `https://a.invalid/s/${SECRET}/mcp?v=1` },
  { command: 'a', env: { API_KEY: `\${NONE:-${SECRET}}`, OTHER: `\${MY_TOKEN}:${SECRET}` } },
  { command: 'a', args: ['--password', 'hunter22', `postgres://me:${SECRET}@db.invalid/a`] },
])('a secret that is written out stays out of the settings, and reaches the server: %j', async (definition) => {
  define(claude, { a: definition });
  const { on, variables } = await choose(['a']);
  expect(JSON.stringify(on)).not.toMatch(new RegExp(`${SECRET}|hunter22`));
  const expected = JSON.stringify(definition)
    .replace('${MY_TOKEN}', ENV.MY_TOKEN)
    .replace(/\$\{NONE:-(\w+)\}/, '$1');
  expect(withSecrets(on[0], { ...ENV, ...variables }, cwd)).toMatchObject(JSON.parse(expected));
});

test('a later caller gets a renewed secret, but nothing from a definition that has changed', async () => {
  const at = (url: string, token: string) => define(claude, { a: { url, headers: { Authorization: token } } });
  at('https://a.invalid', SECRET);
  const { on } = await choose(['a']);
  const folder = new GoalFolder(home, 'abcdef');
  addAction(folder, { kind: 'start', settings: { workspace: cwd, cwd, mcpServers: on, caps: {} } });
  const secretNow = async () => (await withServerSecrets({ env: ENV }, folder)).env[on[0].secrets[0]];

  at('https://a.invalid', `${SECRET}2`);
  expect(await secretNow()).toBe(`${SECRET}2`);
  at('https://b.invalid', `${SECRET}3`);
  expect(await secretNow()).toBeUndefined();
});

test.each([
  [{ b: {} }, /No MCP server named "a".*found: "b"/],
  [{ a: {} }, /"a" in .*\.mcp\.json is not valid \(command: give the program to run, or else a url\)/],
  [{ a: { command: 'a', args: 'b c' } }, /args: .*expected array/],
  [{ a: { type: 'ws', url: 'ws://a.invalid' } }, /type: /],
  [{ a: { url: 'a.invalid' } }, /does not begin with http/],
  [{ a: { command: '${NONE}' } }, /needs the variable NONE, which is not set\. Export it/],
  [{ a: { command: 'a', env: { K: '${ANTHROPIC_API_KEY}' } } }, /the model key/],
  [
    { a: { url: 'https://a.invalid/${MY_TOKEN:-}' } },
    /your secret MY_TOKEN to "https:\/\/a\.invalid.*--mcp a\+MY_TOKEN$/,
  ],
])("the project's %j is refused with cause and fix", async (servers, message) => {
  define(project, servers);
  await expect(choose(['a'])).rejects.toThrow(message);
});

test('a broken file stops only a goal that wants a server from it, and is not quoted', async () => {
  writeFileSync(project, `{\n"mcpServers": {"a": {"url": "${SECRET}",}}}`);
  const fault = expect.stringMatching(/^\S+\.mcp\.json, line 2 is not valid JSON\. Look for [a-z ,]+\.$/);
  expect(await choose([])).toMatchObject({ on: [], faults: [fault] });
  await expect(choose(['a'])).rejects.toThrow('line 2 is not valid JSON');
});

test('the config cannot hand a secret to every project', async () => {
  writeConfig('mcp = ["a+MY_TOKEN"]');
  await expect(choose([])).rejects.toThrow('any project');
});
