import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface GatewayOptions {
  /** The path that it serves under. */
  prefix?: string;
  /** Changes each response's text. */
  alter?: (response: string) => string;
  /** JSON that it serves itself, by path. */
  routes?: Record<string, object>;
}

/** A proxy on loopback in front of a model server. It does not keep the test's process alive. */
export async function startGateway(target: string, { prefix = '', alter = String, routes = {} }: GatewayOptions) {
  const serve = async (incoming: IncomingMessage, response: ServerResponse) => {
    const { url = '', method } = incoming;
    const body = (await text(incoming)) || undefined;
    if (routes[url]) response.setHeader('content-type', 'application/json').end(JSON.stringify(routes[url]));
    else if (!url.startsWith(prefix)) response.writeHead(404).end();
    else {
      const headers = incoming.headers as Record<string, string>;
      const answer = await fetch(target + url.slice(prefix.length), { method, headers, body }).catch(() => undefined);
      if (!answer) response.destroy();
      else
        response.writeHead(answer.status, {
          'content-type': answer.headers.get('content-type') ?? '',
          connection: 'close',
        });
      response.end(alter((await answer?.text()) ?? ''));
    }
  };
  const server = createServer((incoming, response) => void serve(incoming, response));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`;
}
