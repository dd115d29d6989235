import { connect, createServer } from 'node:net';
import { readJson, writeJson } from '../../activities/util/files.js';
import { stackPath } from './paths.js';

export const LOOPBACK = '127.0.0.1';

// Below the range from which systems pick the ports of outgoing connections, and clear of Temporal's usual 7233.
const FIRST_PORT = 20_000;
const PAIRS = 6000;

/** The local server's port. Its web UI has the next one. A home keeps the pair unless another program takes it. */
export function serverPort(home: string): number {
  return readJson<number>(stackPath(home, 'port.json')) ?? FIRST_PORT + 2 * pairFor(home);
}

export function localAddress(home: string): string {
  return `${LOOPBACK}:${serverPort(home)}`;
}

export function localUiUrl(home: string): string {
  return `http://${LOOPBACK}:${serverPort(home) + 1}`;
}

export async function arePortsFree(port: number): Promise<boolean> {
  return (await canListen(port)) && (await canListen(port + 1));
}

export async function moveToFreePorts(home: string): Promise<void> {
  for (let tries = 0; tries < 100; tries++) {
    const port = FIRST_PORT + 2 * Math.floor(Math.random() * PAIRS);
    if (await arePortsFree(port)) return writeJson(stackPath(home, 'port.json'), port, { flush: true });
  }
  throw new Error(`No port on ${LOOPBACK} can be listened on.`);
}

/** Why nothing answers at the port, or undefined if something does. */
export function connectionFault(host: string, port: number): Promise<string | undefined> {
  return new Promise((resolve) => {
    const socket = connect({ host, port, timeout: 3000 });
    const settle = (fault?: string): void => {
      socket.destroy();
      resolve(fault);
    };
    socket.on('connect', () => settle());
    socket.on('timeout', () => settle('no answer in 3 seconds'));
    socket.on('error', (error: NodeJS.ErrnoException) => settle(error.code ?? error.message));
  });
}

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.on('error', () => resolve(false));
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)));
  });
}

function pairFor(home: string): number {
  return Buffer.from(home).reduce((hash, byte) => (hash * 257 + byte) % 1_000_003, 0) % PAIRS;
}
