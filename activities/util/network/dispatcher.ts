// Only this file imports undici, and it is loaded only where a proxy or certificates are set.
import { createHash } from 'node:crypto';
import tls from 'node:tls';
import { Agent, type Dispatcher, Pool, ProxyAgent } from 'undici';
import type { Environment } from '../environment.js';
import { extraCertificates } from './certificates.js';
import type { HttpProxy } from './proxy.js';

const TUNNEL_MS = 20_000;

/** Goals with the same proxy, login and certificates share their connections. */
const dispatchers = new Map<string, Dispatcher>();

/** `trust` has the variables that say which certificates to trust. Without it, the process's own are trusted. */
export function dispatcherFor(proxy: HttpProxy | undefined, trust: Environment | undefined): Dispatcher {
  // The file is read for each request, so that a corrected one takes effect at once.
  const added = trust && [...systemCertificates(trust), extraCertificates(trust)].filter(Boolean);
  const key = createHash('sha256')
    .update(JSON.stringify([proxy, added]))
    .digest('hex');
  const dispatcher = dispatchers.get(key) ?? createDispatcher(proxy, added);
  dispatchers.set(key, dispatcher);
  return dispatcher;
}

function createDispatcher(proxy: HttpProxy | undefined, added: string[] | undefined): Dispatcher {
  const connect = {
    rejectUnauthorized: true,
    ...(added && { secureContext: tls.createSecureContext({ ca: [...tls.rootCertificates, ...added] }) }),
  };
  if (!proxy) return new Agent({ connect });
  return new ProxyAgent({
    uri: proxy.origin,
    token: proxy.authorization,
    requestTls: connect,
    proxyTls: connect,
    // Many proxies open tunnels only to port 443, so plain HTTP is forwarded.
    proxyTunnel: false,
    clientFactory: (origin, options) => new Pool(origin, { ...options, headersTimeout: TUNNEL_MS }),
  });
}

/** Node can read the system's store from version 22.15 on. */
function systemCertificates({ NODE_USE_SYSTEM_CA, NODE_OPTIONS }: Environment): string[] {
  if (NODE_USE_SYSTEM_CA !== '1' && !NODE_OPTIONS?.includes('--use-system-ca')) return [];
  return (tls as { getCACertificates?: (store: 'system') => string[] }).getCACertificates?.('system') ?? [];
}
