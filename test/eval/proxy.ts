import { once } from 'node:events';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { errorCode } from '../../activities/util/files.js';
import { ModelServer, type Responder } from '../support/model/index.js';
import { sendError } from '../support/model/wire.js';

export interface Proxy {
  url: string;
  auditRequests: () => number;
  close: () => Promise<void>;
}

/**
 * Answers work requests with `work`, and streams all others to the judge's server and back, with no time limit.
 * With `auditOnly`, it also plays an evaluator that always says "met".
 */
export async function startProxy(judgeUrl: string, work: Responder, auditOnly: boolean): Promise<Proxy> {
  const worker = await ModelServer.start({ work });
  // The command takes a base URL with or without the /v1 that each request's path has.
  const judge = judgeUrl.replace(/(\/v1)?\/*$/, '');
  let auditRequests = 0;

  const serve = async (incoming: IncomingMessage, response: ServerResponse) => {
    const body = await buffer(incoming);
    const tools = toolsOffered(body);
    const isWork = tools.includes('ask_user');
    if (!isWork && tools.includes('bash')) auditRequests++;
    const isEvaluators = tools.includes('diff') && !tools.includes('bash');
    forward(
      new URL((isWork || (auditOnly && isEvaluators) ? worker.url : judge) + incoming.url),
      incoming,
      body,
      response,
    );
  };
  const server = http.createServer({ keepAliveTimeout: 0 }, (incoming, response) => {
    serve(incoming, response).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    auditRequests: () => auditRequests,
    async close() {
      server.close().closeAllConnections();
      await worker.close();
    },
  };
}

function toolsOffered(body: Buffer): string[] {
  const { tools = [] }: { tools?: { name: string }[] } = JSON.parse(body.toString() || '{}');
  return tools.map(({ name }) => name);
}

function forward(url: URL, { method, headers }: IncomingMessage, body: Buffer, response: ServerResponse): void {
  const options = { method, headers: { ...headers, host: url.host }, agent: false };
  const outgoing = (url.protocol === 'https:' ? https : http).request(url, options, (answer) => {
    response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
    pipeline(answer, response, () => {});
  });
  outgoing.on('error', (error) => {
    // The goal retries a dropped connection for hours. That would hide a wrong address, so a 400 blocks it instead.
    const isAbsent = errorCode(error) === 'ECONNREFUSED' || errorCode(error) === 'ENOTFOUND';
    if (isAbsent)
      sendError(response, { status: 400, message: `No server is at ${url.origin}: check ANTHROPIC_BASE_URL.` });
    else response.destroy();
  });
  response.on('close', () => outgoing.destroy());
  outgoing.end(body);
}
