import {
  type JSONRPCMessage,
  ReadBuffer,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import type { Piped } from '../../sandbox/shell/types.js';
import type { McpServer } from '../../store/mcp-server.js';
import type { Environment } from '../../util/environment.js';
import { fetchFor } from '../../util/network/fetch.js';

/** What a server may send between two messages of ours. */
const MAX = { bytes: 32 << 20, lines: 10_000 };
const FLOOD = `it sent over ${MAX.bytes >> 20} MB or ${MAX.lines} lines in answer to one request`;
const NEWLINE = 10;

/** Told why the connection can no longer be used. */
type Fail = (why: string) => void;

/** The client's own stdio transport would start the server itself, outside the sandbox. */
export class PipeTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  private readonly unread = new ReadBuffer({ maxBufferSize: 2 * MAX.bytes });
  private received = { bytes: 0, lines: 0 };

  constructor(
    private readonly piped: Piped,
    private readonly fail: Fail,
  ) {}

  async start(): Promise<void> {
    const { stdout } = this.piped;
    stdout.on('data', (chunk: Buffer) => this.take(chunk));
    if (stdout.closed) this.fail('it exited');
    else stdout.once('close', () => this.fail('it exited'));
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if ('id' in message && 'method' in message) this.received = { bytes: 0, lines: 0 };
    this.piped.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.onclose?.();
  }

  private take(chunk: Buffer): void {
    const { received, unread } = this;
    received.bytes += chunk.length;
    for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) received.lines++;
    if (received.bytes > MAX.bytes || received.lines > MAX.lines) {
      this.fail(FLOOD);
      this.piped.stdout.destroy();
      return;
    }
    unread.append(chunk);
    for (;;) {
      try {
        const message = unread.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Some servers log to stdout, in JSON that is no message.
      }
    }
  }
}

export function httpTransport(
  { type, url, headers }: Exclude<McpServer, { type: 'stdio' }>,
  env: Environment,
  fail: Fail,
): Transport {
  const fetch = fetchFor(env);
  let received = 0;
  const limitedFetch = async (address: string | URL, init?: RequestInit): Promise<Response> => {
    if (init?.method === 'POST') received = 0;
    const response = await fetch(address, init);
    const limit = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        received += chunk.length;
        if (received <= MAX.bytes) return stream.enqueue(chunk);
        fail(FLOOD);
        stream.error(new Error(FLOOD));
      },
    });
    return response.body ? new Response(response.body.pipeThrough(limit), response) : response;
  };
  // The headers must not follow a redirect to another host.
  const options = { requestInit: { headers }, fetch: limitedFetch, redirectPolicy: 'same-origin' } as const;
  return type === 'sse'
    ? new SSEClientTransport(new URL(url), options)
    : new StreamableHTTPClientTransport(new URL(url), options);
}
