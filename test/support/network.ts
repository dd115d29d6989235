import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request, type Server as HttpServer } from 'node:http';
import { type AddressInfo, connect, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';

/** Only the proxy below knows this name, so a request for it that succeeds has gone through the proxy. */
export const HIDDEN_HOST = 'hidden.test';

export const portOf = (url: string): number => Number(new URL(url).port);

/** Puts TLS in front of a server on loopback, with a new certificate that signs itself. */
export async function startTls(target: string, folder: string) {
  const [keyFile, certificate] = [join(folder, 'key.pem'), join(folder, 'certificate.pem')];
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', keyFile];
  const names = ['-subj', '/CN=test', '-addext', `subjectAltName=DNS:${HIDDEN_HOST},IP:127.0.0.1`];
  execFileSync('openssl', ['req', '-x509', ...key, ...names, '-out', certificate], { stdio: 'pipe' });
  const server = createTlsServer({ key: readFileSync(keyFile), cert: readFileSync(certificate) }, (socket) =>
    splice(socket, portOf(target)),
  );
  return { port: await listen(server), certificate };
}

/** An HTTP proxy that takes every host for loopback. `login` is USER:PASSWORD. */
export async function startProxy(login?: string) {
  const seen: string[] = [];
  const statusFor = (host: string, authorization: string | undefined): number => {
    if (login && authorization !== `Basic ${Buffer.from(login).toString('base64')}`) return 407;
    return host.startsWith('denied.') ? 403 : 200;
  };
  const server: HttpServer = createServer((incoming, response) => {
    const { host, port, pathname, search } = new URL(incoming.url ?? '');
    const { method, headers } = incoming;
    const status = statusFor(host, headers['proxy-authorization']);
    if (status !== 200) return void response.writeHead(status).end();
    seen.push(`${method} ${host}`);
    const outgoing = request({ host: '127.0.0.1', port, path: pathname + search, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    incoming.pipe(outgoing.on('error', () => response.destroy()));
  });
  server.on('connect', ({ url = '', headers }, socket) => {
    const status = statusFor(url, headers['proxy-authorization']);
    socket.on('error', () => {}).write(`HTTP/1.1 ${status} Scripted\r\n\r\n`);
    if (status !== 200) return void socket.end();
    seen.push(`CONNECT ${url}`);
    splice(socket, Number(url.split(':').at(-1)));
  });
  return { address: `127.0.0.1:${await listen(server)}`, seen };
}

function splice(socket: Duplex, port: number): void {
  const onward = connect(port, '127.0.0.1').unref();
  socket.pipe(onward).pipe(socket);
  socket.on('error', () => {}).on('close', () => onward.destroy());
  onward.on('error', () => socket.destroy());
}

/** Neither the server nor its connections keep the test's process alive. */
async function listen(server: Server): Promise<number> {
  server.on('connection', (socket: Socket) => socket.unref());
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return (server.address() as AddressInfo).port;
}
