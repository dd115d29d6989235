import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';

export type Route = 'bedrock' | 'mantle' | 'vertex' | 'foundry';

export interface CloudRequest {
  path: string;
  headers: IncomingHttpHeaders;
  body: { model?: string; anthropic_version?: string; output_config?: { format?: object } };
}

/** An answer of the cloud's own: an HTTP error, or an exception in Bedrock's stream. */
export type CloudAnswer = { status: number; body: object } | { exception: string; message: string };

export interface CloudGateway {
  url: string;
  /** The variables that choose this route and lead to the gateway. They hold no credential. */
  env: Record<string, string>;
  requests: CloudRequest[];
  /** May answer in place of the model. */
  intercept: (request: CloudRequest) => CloudAnswer | undefined;
}

/** The first group, if any, is the model. */
const PATHS: Record<Route, RegExp> = {
  bedrock: /^\/model\/(.+)\/invoke-with-response-stream$/,
  mantle: /^\/anthropic\/v1\/messages$/,
  vertex: /^\/v1\/projects\/team\/locations\/[\w-]+\/publishers\/anthropic\/models\/(.+):streamRawPredict$/,
  foundry: /^\/anthropic\/v1\/messages$/,
};

/** A second line of defence: every test also names its credentials, so that no library searches for any. */
const NO_METADATA = { AWS_EC2_METADATA_DISABLED: 'true', METADATA_SERVER_DETECTION: 'none' };

/** Speaks a cloud's protocol on loopback, in front of a model server. It does not keep the test's process alive. */
export async function startCloud(route: Route, target: string): Promise<CloudGateway> {
  const serve = async (incoming: IncomingMessage, response: ServerResponse) => {
    const sendJson = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const sendFrames = (frames: Buffer[]) =>
      response.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' }).end(Buffer.concat(frames));
    const [path, sent] = [decodeURIComponent(incoming.url ?? ''), await text(incoming)];
    response.setHeader('connection', 'close');
    if (path === '/token') return sendJson(200, { access_token: 'google-access-token', expires_in: 3600 });

    const request: CloudRequest = { path, headers: incoming.headers, body: JSON.parse(sent || '{}') };
    gateway.requests.push(request);
    const match = PATHS[route].exec(path);
    const own = match ? gateway.intercept(request) : { status: 404, body: { message: 'No such path' } };
    if (own && 'status' in own) return sendJson(own.status, own.body);
    if (own) return sendFrames([frame('exception', own.exception, { message: own.message })]);

    const { anthropic_version: _, ...body } = request.body;
    const answer = await fetch(`${target}/v1/messages`, {
      method: 'POST',
      headers: { 'x-api-key': 'the-clouds-own' },
      body: JSON.stringify({ model: match?.[1], ...body, stream: true }),
    });
    const [reply, type] = [await answer.text(), answer.headers.get('content-type') ?? ''];
    if (route !== 'bedrock' || !answer.ok)
      return response.writeHead(answer.status, { 'content-type': type }).end(reply);
    const events = Array.from(reply.matchAll(/^data: (.*)$/gm), ([, data = '']) =>
      Buffer.from(data).toString('base64'),
    );
    return sendFrames(events.map((bytes) => frame('event', 'chunk', { bytes })));
  };
  const server = createServer((incoming, response) => void serve(incoming, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = { ...NO_METADATA, [`CLAUDE_CODE_USE_${route.toUpperCase()}`]: '1', ...variablesFor(url)[route] };
  const gateway: CloudGateway = { url, env, requests: [], intercept: () => undefined };
  return gateway;
}

function variablesFor(url: string): Record<Route, Record<string, string>> {
  return {
    bedrock: { ANTHROPIC_BEDROCK_BASE_URL: url },
    mantle: { ANTHROPIC_BEDROCK_MANTLE_BASE_URL: `${url}/anthropic` },
    vertex: { ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`, ANTHROPIC_VERTEX_PROJECT_ID: 'team', CLOUD_ML_REGION: 'global' },
    foundry: { ANTHROPIC_FOUNDRY_BASE_URL: `${url}/anthropic` },
  };
}

/** One message of an AWS event stream. */
function frame(kind: 'event' | 'exception', name: string, payload: object): Buffer {
  const STRING = 7;
  const named = { ':message-type': kind, [`:${kind}-type`]: name, ':content-type': 'application/json' };
  const headers = Buffer.concat(
    Object.entries(named).map(([key, value]) =>
      Buffer.from([key.length, ...Buffer.from(key), STRING, 0, value.length, ...Buffer.from(value)]),
    ),
  );
  const body = Buffer.from(JSON.stringify(payload));
  const word = (number: number) => Buffer.from(number.toString(16).padStart(8, '0'), 'hex');
  const checked = (bytes: Buffer) => Buffer.concat([bytes, word(crc32(bytes))]);
  const prelude = checked(Buffer.concat([word(16 + headers.length + body.length), word(headers.length)]));
  return checked(Buffer.concat([prelude, headers, body]));
}
