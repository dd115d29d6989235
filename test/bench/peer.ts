import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withoutAttribution } from '../support/claude-code.js';
import { call, json } from '../support/model/index.js';
import { type Body, blocksOf } from '../support/model/prompt.js';
import { processTree, signal } from '../support/processes.js';
import { Workspace } from '../support/workspace.js';
import { CONDITION, type Contender } from './contender.js';
import { assertIsolated } from './isolation.js';

const NOBODY = 65534;
const PATH = '/usr/local/bin:/usr/bin:/bin';
const AUTHOR = { NAME: 'Bench', EMAIL: 'bench@example.invalid' };
const GIT_ENV = Object.fromEntries(
  Object.entries(AUTHOR).flatMap(([field, value]) =>
    ['AUTHOR', 'COMMITTER'].map((who) => [`GIT_${who}_${field}`, value]),
  ),
);

/** Claude Code's `/goal`: a process a goal, each as a plain user with a scratch home and no network but loopback. */
export function startPeer(binary: string): Contender {
  assertIsolated();
  const root = mkdtempSync(join(tmpdir(), 'goal-peer-'));
  chmodSync(root, 0o755);
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  const running = new Set<ChildProcess>();
  const pids = () => [...running].flatMap(({ pid }) => pid ?? []);

  return {
    modelOptions: { rewrite: (body) => withoutAttribution(isWork(body) ? body : withoutThinking(body)) },
    roleOf: ({ body }) => (isWork(body) ? 'work' : 'verdict'),
    shell: (command) => call('Bash', { command }),
    verdict(ok) {
      const reason = ok ? 'The evidence shows every criterion met.' : 'More turns are needed.';
      return json({
        parts: [{ part: CONDITION, evidence: reason, met: ok }],
        failing: ok ? '' : CONDITION,
        ok,
        reason,
      });
    },
    prepare({ url, key, files }) {
      const home = mkdtempSync(join(root, 'user-'));
      const cwd = new Workspace(home, { PATH, HOME: home, ...GIT_ENV }, { files }).path;
      if (user) execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, home]);
      const env = {
        PATH,
        HOME: home,
        TMPDIR: home,
        CLAUDE_CONFIG_DIR: join(home, 'config'),
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: key,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      };
      return async () => {
        const args = ['-p', `/goal ${CONDITION}`, '--allowedTools', 'Bash'];
        const child = spawn(binary, args, { cwd, env, ...user, stdio: ['ignore', 'ignore', 'inherit'] });
        await once(child, 'spawn');
        running.add(child);
        const exit = once(child, 'exit').finally(() => running.delete(child));
        const ended = async () => {
          const [code] = await exit;
          if (code !== 0) throw new Error(`The peer exited ${code}.`);
        };
        return { ended };
      };
    },
    roots: async () => pids(),
    async dispose() {
      const exits = [...running].map((child) => once(child, 'exit'));
      for (const { pid } of processTree(pids())) signal(pid, 'SIGKILL');
      await Promise.all(exits);
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** The peer's evaluator is sent the work's thinking under another system prompt. A rejection would cost it a retry. */
function withoutThinking(body: Body): Body {
  const kept = (content) => blocksOf(content).filter(({ type }) => type !== 'thinking');
  return { ...body, messages: body.messages.map((message) => ({ ...message, content: kept(message.content) })) };
}

function isWork({ tools = [] }: Body): boolean {
  return tools.some((tool) => 'name' in tool && tool.name === 'Bash');
}
