// Only this file and its transports import the client, and they are loaded only once a server is needed.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type CallToolResult, Client, ProtocolError, type Tool, type Transport } from '@modelcontextprotocol/client';
import { duration } from '../../../workflows/words.js';
import type { Piped, Shell } from '../../sandbox/shell/types.js';
import type { McpServer } from '../../store/mcp-server.js';
import type { Environment } from '../../util/environment.js';
import { errorMessage } from '../../util/files.js';
import { Unreachable } from '../../util/network/unreachable.js';
import { httpTransport, PipeTransport } from './transports.js';

/** A first `npx` has to download the server. */
const TIMEOUT_MS = { start: 120_000, call: 300_000 };
/** A server's last words can arrive just after its output has closed. */
const LAST_WORDS_MS = 50;
const SIGN_IN = 'It wants a sign-in: give it a token in its headers, as goal does no OAuth';

/** The server is gone, or has been stopped. The text is not redacted, and can be long. */
export class ServerFault extends Error {
  constructor(
    message: string,
    readonly timedOut: boolean,
  ) {
    super(message);
  }
}

/** A running server. After a fault it stays closed. */
export class Connection {
  tools: Tool[] = [];
  private readonly client = new Client({ name: 'goal', version: '1' });
  private readonly ended = new AbortController();
  private closing: Promise<unknown> | undefined;

  private constructor(
    private readonly timeoutMs: number | undefined,
    private readonly piped: Piped | undefined,
  ) {}

  /** `server` has its secrets filled in. */
  static async open(
    server: McpServer,
    shell: Pick<Shell, 'pipe'>,
    workspace: string,
    callersEnv: Environment,
    signal: AbortSignal,
  ): Promise<Connection> {
    let connection: Connection;
    let transport: Transport;
    const fail = (why: string): void => connection.ended.abort(why);
    if (server.type === 'stdio') {
      const { command, args, env, folder } = server;
      const piped = await shell.pipe({ argv: [command, ...args], env, cwd: join(workspace, folder) });
      [connection, transport] = [new Connection(server.timeoutMs, piped), new PipeTransport(piped, fail)];
    } else
      [connection, transport] = [new Connection(server.timeoutMs, undefined), httpTransport(server, callersEnv, fail)];

    const { client } = connection;
    await connection.attempt(server.startTimeoutMs ?? TIMEOUT_MS.start, signal, async (options) => {
      await client.connect(transport, options);
      if (client.getServerCapabilities()?.tools) connection.tools = (await client.listTools({}, options)).tools;
    });
    return connection;
  }

  get instructions(): string | undefined {
    return this.client.getInstructions();
  }

  async isUsable(): Promise<boolean> {
    return !this.ended.signal.aborted && !(await this.piped?.isOutdated());
  }

  call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    return this.attempt(this.timeoutMs ?? TIMEOUT_MS.call, signal, (options) =>
      this.client.callTool({ name, arguments: input }, options).catch((error: unknown) => {
        // The server has answered, so it can go on.
        if (error instanceof ProtocolError) return { isError: true, content: [{ type: 'text', text: error.message }] };
        throw error;
      }),
    );
  }

  async close(): Promise<void> {
    this.ended.abort('it was stopped');
    await (this.closing ??= Promise.allSettled([this.client.close(), this.piped?.stop()]));
  }

  /** A server that does not answer is stopped, since it might otherwise act long after the model was told that it failed. */
  private async attempt<Result>(
    timeoutMs: number,
    signal: AbortSignal,
    work: (options: { timeout: number }) => Promise<Result>,
  ): Promise<Result> {
    const over = new AbortController();
    const stops = AbortSignal.any([signal, this.ended.signal, over.signal]);
    let timedOut = false;
    const deadline = async (): Promise<never> => {
      await sleep(timeoutMs, undefined, { signal: stops });
      timedOut = true;
      throw new Error(`it did not answer within ${duration(timeoutMs)}`);
    };
    try {
      return await Promise.race([work({ timeout: 2 * timeoutMs }), deadline()]);
    } catch (error) {
      const why = this.ended.signal.aborted ? String(this.ended.signal.reason) : causeOf(error);
      if (this.piped && !signal.aborted) await sleep(LAST_WORDS_MS);
      const errors = this.piped?.errors().trim();
      await this.close();
      signal.throwIfAborted();
      throw new ServerFault(errors ? `${why}. Its stderr ends:\n${errors}` : why, timedOut);
    } finally {
      over.abort();
    }
  }
}

function causeOf(error: unknown): string {
  if (error instanceof Unreachable) return `${error.message}. ${error.fix}`;
  const { cause, status, name } = error as Error & { status?: number };
  if (status === 401 || name === 'UnauthorizedError') return `${SIGN_IN} (${errorMessage(error)})`;
  return cause ? `${errorMessage(error)}: ${causeOf(cause)}` : errorMessage(error);
}
