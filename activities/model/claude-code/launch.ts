import { mkdirSync } from 'node:fs';
import { type ProcessTree, withWatcher } from '../../sandbox/shell/process-tree.js';
import type { Environment } from '../../util/environment.js';

/** The user's Claude Code, and where it may run. */
export interface Installation {
  program: string;
  env: Environment;
  /** An empty folder. In the workspace it would read settings, and run git, where the goal can write. */
  folder: string;
}

export interface Options {
  model: string;
  effort: string | null | undefined;
  maxTokens: number;
  /** The names of the MCP servers that we serve on its own pipes, which no other process can reach. */
  servers: string[];
}

/** It makes only the requests that we ask for, and adds little to them. */
const VARIABLES = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: '1',
  CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: '1',
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
  CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO: '1',
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  CLAUDE_CODE_DISABLE_MODEL_ACCESS_FALLBACK: '1',
  CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK: '1',
  CLAUDE_CODE_SILENT_TURN_REMINDER: '0',
  CLAUDE_CODE_MAX_RETRIES: '0',
  DISABLE_AUTO_COMPACT: '1',
  ENABLE_TOOL_SEARCH: 'false',
  // Our tools have their own limits.
  MCP_TOOL_TIMEOUT: String(2 ** 31 - 1),
  MAX_MCP_OUTPUT_TOKENS: '1000000',
};
/** These tell of the session that `goal start` was typed in, if it was typed in one. */
const OF_OUTER_SESSION = /^CLAUDECODE$|^CLAUDE_CODE_(ENTRYPOINT|SESSION_ID|SSE_PORT)$/;
/** With its pipes closed it would go on making requests, so a watcher kills it once the worker's end of one closes. */
const WATCHED = '{ read -r _ <&3; kill -KILL 0; } >/dev/null 2>&1 & cd "$0" && exec "$@" 3<&-';

export function launch(
  { program, env, folder }: Installation,
  { model, effort, maxTokens, servers }: Options,
): ProcessTree {
  const variables = {
    ...VARIABLES,
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(maxTokens),
    ...(effort && { CLAUDE_CODE_EFFORT_LEVEL: effort }),
  };
  // The user's settings say how it signs in. These outrank them, `env` included.
  const settings = {
    disableAllHooks: true,
    autoMemoryEnabled: false,
    fastMode: false,
    outputStyle: 'default',
    language: '',
    env: variables,
  };
  const mcpServers = Object.fromEntries(servers.map((name) => [name, { type: 'sdk', name }]));
  const flags = [
    ['--print', '--verbose', '--include-partial-messages', '--no-session-persistence'],
    ['--input-format', 'stream-json', '--output-format', 'stream-json'],
    ['--setting-sources', 'user', '--settings', JSON.stringify(settings), '--disable-slash-commands'],
    ['--tools', '', '--strict-mcp-config', '--mcp-config', JSON.stringify({ mcpServers })],
    ['--permission-mode', 'dontAsk', `--allowedTools=${servers.map((name) => `mcp__${name}`).join(',')}`],
    [`--model=${model}`],
  ].flat();
  const inherited = Object.fromEntries(Object.entries(env).filter(([name]) => !OF_OUTER_SESSION.test(name)));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return withWatcher(['/bin/sh', '-c', WATCHED, folder, program, ...flags], { ...inherited, ...variables });
}
