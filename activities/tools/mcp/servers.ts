import type { Shell } from '../../sandbox/shell/types.js';
import { type McpServer, withSecrets } from '../../store/mcp-server.js';
import type { Environment } from '../../util/environment.js';
import type { Connection } from './connection.js';

/** The MCP servers of one shell. Each starts when it is first needed, and again after it has gone. */
export class McpServers {
  private readonly connections = new Map<string, Connection>();

  constructor(
    readonly shell: Pick<Shell, 'pipe' | 'present'>,
    private readonly workspace: string,
    private readonly env: Environment,
  ) {}

  async running({ name }: McpServer): Promise<Connection | undefined> {
    const connection = this.connections.get(name);
    return (await connection?.isUsable()) ? connection : undefined;
  }

  async start(server: McpServer, signal: AbortSignal): Promise<Connection> {
    const { shell, workspace, env } = this;
    await this.connections.get(server.name)?.close();
    const { Connection } = await import('./connection.js');
    const connection = await Connection.open(withSecrets(server, env, workspace), shell, workspace, env, signal);
    this.connections.set(server.name, connection);
    return connection;
  }

  async close(): Promise<void> {
    await Promise.all([...this.connections.values()].map((connection) => connection.close()));
  }
}
