import { join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readSettings } from '../../../activities/store/actions.js';
import type { Caller, GoalFolder } from '../../../activities/store/goal-folder.js';
import { type McpServer, toolPrefix } from '../../../activities/store/mcp-server.js';
import type { Settings } from '../../../activities/store/settings.js';
import type { Environment } from '../../../activities/util/environment.js';
import { attempt } from '../../../activities/util/inspect.js';
import { UserError } from '../../../activities/util/user-error.js';
import { some } from '../../../workflows/words.js';
import type { Location } from '../../goals/find.js';
import { workspaceOf } from '../../goals/workspace.js';
import type { Flags } from '../catalog.js';
import { configPath, loadConfig } from '../config.js';
import { fromFlags } from '../parse.js';
import { findServers } from './sources.js';

export interface McpChoice {
  on: McpServer[];
  off: { name: string; source: string }[];
  /** Files that could not be read, and that no server was wanted from. */
  faults: string[];
  /** To add to the caller's. */
  variables: Record<string, string>;
}

/** The servers that the flags and the config name, each as `NAME` or `NAME+VARIABLE`. No other is looked into. */
export async function chooseServers(
  flags: Flags,
  { home, cwd }: Location,
  { passEnv }: Pick<Settings, 'passEnv'>,
  env: Environment,
): Promise<McpChoice> {
  const standing = (await loadConfig(home)).values.mcp ?? [];
  const granting = standing.find((entry) => entry.includes('+'));
  if (granting) {
    throw new UserError(
      `mcp = "${granting}" in ${configPath(home)} would give that secret to any project with a server of that name. Give it with --mcp, or define the server in that file.`,
    );
  }
  const asked = [...standing, ...(fromFlags(flags, cwd).mcp ?? [])].map((entry) => entry.split('+'));
  const names = [...new Set(asked.map(([name = '']) => name))];
  const checkout = workspaceOf(cwd);
  const { found, faults } = await findServers(home, cwd, checkout, env);
  const off = found.filter(({ name }) => !names.includes(name)).map(({ name, source }) => ({ name, source }));
  const choice: McpChoice = { on: [], off, faults, variables: {} };

  for (const name of names) {
    const definition = found.find((each) => each.name === name);
    if (!definition) {
      const known =
        some(
          found.map((each) => JSON.stringify(each.name)),
          20,
        ) || 'none';
      const fix = `Servers found: ${known}. Define it in ${join(checkout, '.mcp.json')}, with \`claude mcp add\`, or under [mcp_servers] in ${configPath(home)}.`;
      throw new UserError(`No MCP server named "${name}" was found. ${faults.join(' ') || fix}`);
    }
    const twin = choice.on.find((other) => toolPrefix(other.name) === toolPrefix(name));
    if (twin)
      throw new UserError(
        `The tools of the MCP servers "${twin.name}" and "${name}" would have the same names. Rename one.`,
      );
    const granted = asked.flatMap(([other, ...variables]) => (other === name ? variables : []));
    const { resolveServer } = await import('./definition.js');
    const { server, variables } = resolveServer(definition, checkout, env, [...passEnv, ...granted]);
    choice.on.push(server);
    Object.assign(choice.variables, variables);
  }
  return choice;
}

/**
 * A later caller, with the secrets that are written out in the definitions of a goal's servers. They are read again if
 * the definition is otherwise unchanged, so that a new token is taken up. Failing that, the earlier ones stand.
 */
export async function withServerSecrets(caller: Caller, folder: GoalFolder): Promise<Caller> {
  const { mcpServers = [], workspace, worktree, cwd: start } = readSettings(folder.path);
  if (mcpServers.every(({ secrets }) => secrets.length === 0)) return caller;
  const { resolveServer } = await import('./definition.js');
  const checkout = worktree?.checkout ?? workspace;
  const cwd = join(checkout, relative(workspace, start));
  const { found } = await findServers(folder.home, cwd, checkout, caller.env);
  const env = { ...caller.env };
  for (const server of mcpServers) {
    const definition = found.find(({ name }) => name === server.name);
    const now = definition && attempt(() => resolveServer(definition, checkout, caller.env, server.secrets));
    const fresh =
      now && isDeepStrictEqual(withoutStartTimeout(now.server), withoutStartTimeout(server)) ? now.variables : {};
    for (const name of server.secrets) env[name] ||= fresh[name] ?? folder.readCaller()?.env[name];
  }
  return { ...caller, env };
}

/** It comes from the shell, and not from the definition. */
const withoutStartTimeout = (server: McpServer): McpServer => ({ ...server, startTimeoutMs: undefined });
