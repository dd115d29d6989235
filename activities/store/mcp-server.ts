import type { Environment } from '../util/environment.js';

/** An MCP server that the user turned on, as it was defined when the goal started. It holds no secret. */
export type McpServer = {
  name: string;
  /** The file that defined it. */
  source: string;
  /** The caller's variables that `${NAME}` stands for in its texts. All others were filled in at the start. */
  secrets: string[];
  /** For each call. */
  timeoutMs?: number;
  startTimeoutMs?: number;
} & (
  | {
      type: 'stdio';
      command: string;
      args: string[];
      env: Record<string, string>;
      /** Where it starts, from the workspace. */
      folder: string;
    }
  | { type: 'http' | 'sse'; url: string; headers: Record<string, string> }
);

/** A definition's name for the workspace, which is filled in only when the server starts. */
export const WORKSPACE_VARIABLE = 'CLAUDE_PROJECT_DIR';

/** What the names of its tools begin with. The API allows few characters, and 64 in all. */
export function toolPrefix(server: string): string {
  const plain = server.slice(0, 32).replace(/[^A-Za-z\d-]+/g, '_');
  return `mcp__${plain.replace(/^_|_$/g, '')}__`;
}

/** What it runs, or where it is. */
export function targetOf(server: McpServer): string {
  return server.type === 'stdio' ? [server.command, ...server.args].join(' ') : server.url;
}

/** A copy with each of its texts changed. `key` is the name of the variable or header that a text is the value of. */
export function mapTexts(server: McpServer, change: (text: string, key?: string) => string): McpServer {
  const values = (pairs: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(pairs).map(([key, text]) => [key, change(text, key)]));
  if (server.type !== 'stdio') return { ...server, url: change(server.url), headers: values(server.headers) };
  const { command, args, env } = server;
  return { ...server, command: change(command), args: args.map((arg) => change(arg)), env: values(env) };
}

/** The definition with its secrets in it. It must never be stored or shown. */
export function withSecrets(server: McpServer, env: Environment, workspace: string): McpServer {
  const missing = server.secrets.find((name) => !env[name]);
  if (missing) {
    throw new Error(
      `its secret ${missing} is not known to the shell that last resumed the goal (see ${server.source})`,
    );
  }
  const valueOf = (reference: string, name: string): string =>
    name === WORKSPACE_VARIABLE ? workspace : (server.secrets.includes(name) && env[name]) || reference;
  return mapTexts(server, (text) => text.replace(/\$\{(\w+)\}/g, valueOf));
}
