import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { listen, PROJECT, stdioServer } from '../../support/mcp.js';
import { bash, call, met, newMarker, processesWith, together, turns, useStack } from '../../support/e2e.js';

const scenario = useStack('shared');
const PAGE = 'http://127.0.0.1:4173/';
const SERVE = `node -e "http.createServer((_, r) => r.end('dark page')).listen(4173, () => fs.writeFileSync('/tmp/up', ''))" >/dev/null 2>&1 &
until [ -e /tmp/up ]; do sleep 0.02; done`;
const mcpJson = (mcpServers) => ({ '.mcp.json': JSON.stringify({ mcpServers }) });

test('a stdio server runs in the sandbox, its calls are evidence, and the audit has one of its own', async () => {
  const marker = newMarker();
  const open = call('mcp__web__open', { url: PAGE });
  const append = (path: string) => call('mcp__web__append', { path });
  const { goal, until, workspace, model, stack, eventually } = await scenario({
    files: mcpJson({
      web: stdioServer(marker),
      broken: { command: 'no-such-program' },
      other: { command: 'touch', args: ['started'] },
    }),
    verdict: turns([call('output', { of: 'command', number: 4 }), met({ cite: ({ kind }) => kind === 'read' })]),
    audit: turns([together(bash(SERVE), open, append('by-audit')), met()]),
  });
  const outside = join(stack.userHome, marker);
  model.script.work = turns([
    together(bash(SERVE), open, append(outside), call('mcp__web__shot', {}), call('mcp__broken__any_tool', {})),
    bash('mcp web open'),
  ]);

  const flags = ['--mcp', 'web', '--mcp', 'broken', '--allow', 'mcp web *', '--no-network', '--read', PROJECT];
  const { stdout } = await goal('start', 'the page is dark', ...flags);

  expect(stdout).toMatch(/MCP +web: [^]*from\s+\S*\.mcp\.json[^]*--allow "mcp broken \*"\s+left off: other/);
  // The pattern does not let a program named `mcp` out of the sandbox.
  expect(await until('met')).toMatchObject({
    turns: 1,
    aftermath: { outside: [] },
    mcpFaults: { broken: expect.stringContaining('not found') },
  });
  const [worked, judged, audited] = ['work', 'verdict', 'audit'].map((kind) => model.requestsOf(kind)[1]);
  expect(worked.results.slice(1)).toEqual([
    { isError: false, text: 'dark page' },
    { isError: true, text: expect.stringContaining('read-only file system') },
    { isError: false, text: '[Image 1 is a GIF image of 1×1 pixels.]' },
    { isError: true, text: expect.stringMatching(/could not be started[^]*no-such-program: not found/) },
  ]);
  expect(judged.text).toContain(`| $ mcp web open '{"url":"${PAGE}"}'\n| dark page`);
  expect([worked.images.length, judged.images.length]).toEqual([1, 1]);
  expect(audited.results.slice(1).map(({ text }) => text)).toEqual([
    expect.stringContaining('dark page'),
    expect.stringContaining('appended'),
  ]);
  expect([existsSync(outside), workspace.has('by-audit'), workspace.has('started')]).toEqual([false, false, false]);
  await eventually('the servers to end', () => processesWith(marker).length === 0);
});

test('a call that is not read-only waits for the user, and no secret of a server is shown or kept', async () => {
  const [written, exported] = ['written-Zq81kfP03mXw77Lr', 'exported-Yt55nbV92cQe10Hs'];
  const http = await listen(written);
  const append = (path: string) => call('mcp__local__append', { path });
  const { start, until, goal, workspace, model, stack, env } = await scenario({
    files: mcpJson({ local: { ...stdioServer(), env: { TOKEN: '${MY_TOKEN}' } } }),
    env: { MY_TOKEN: exported },
    work: turns([
      together(call('mcp__local__token', {}), bash('env; cat /proc/*/environ'), append('a'), append('a'), append('b')),
      call('mcp__remote__token', {}),
    ]),
  });
  env.GOAL_CONFIG = `${workspace.path}.toml`;
  const remote = `[mcp_servers.remote]\nurl = "${http.url}"\nheaders = { Authorization = "Bearer ${written}" }`;
  writeFileSync(env.GOAL_CONFIG, `mcp = ["remote"]\n${remote}`);

  try {
    const { id, mcp } = await start('it is done', '--check', 'true', '--mcp', 'local+MY_TOKEN', '--read', PROJECT);
    expect(mcp).toMatchObject({ on: [{ name: 'remote', target: http.url }, { secrets: ['MY_TOKEN'] }], off: [] });
    const { pending } = await until(({ pending }) => pending?.id === 'a1');
    expect([pending.command, workspace.has('a')]).toEqual([`mcp local append '{"path":"a"}'`, false]);
    expect((await goal('guard', pending.command)).stdout).toContain('pause (MCP)');
    await goal('approve', '--always');
    await until(({ pending }) => pending?.id === 'a2');
    await goal('pause');
    await goal('deny');
    await goal('resume');

    expect(await until('met')).toMatchObject({ aftermath: { changes: { files: [{ path: 'a' }] } } });
    expect([workspace.read('a'), workspace.has('b')]).toEqual(['line\nline\n', false]);
    const { text } = model.requestsOf('work').at(-1);
    expect(text).toMatch(/my token is \[redacted MY_TOKEN\][^]*The user denied[^]*my token is \[redacted GOAL_MCP/);
    expect(model.requestsOf('work')[1].results[1].text).not.toMatch(/TOKEN=|GOAL_MCP/);
    expect(stack.journalOf(id).filter(({ type }) => type === 'rerun' || type === 'users_changes')).toEqual([]);
    const files = readdirSync(join(stack.home, 'goals', id), { recursive: true, withFileTypes: true });
    const kept = files
      .filter((file) => file.isFile())
      .map((file) => readFileSync(join(file.parentPath, file.name), 'utf8'));
    expect([text, ...kept].filter((each) => each.includes(written) || each.includes(exported))).toEqual([]);
    expect(kept.join()).not.toMatch(/^uncertain /m);
  } finally {
    http.close();
  }
});
