import type { Environment } from '../environment.js';
import { proxyFor } from './proxy.js';
import { unreachable } from './unreachable.js';

/**
 * A `fetch` that takes its proxy and its certificates from `env`, and not from the process that it runs in. One worker
 * serves goals from many shells. A connection that fails throws `Unreachable`.
 */
export function fetchFor(env: Environment): typeof fetch {
  return async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input);
    const proxy = proxyFor(url, env);
    const ownTrust = changesTrust(env) || changesTrust(process.env);
    // Most goals need none of this, and never load undici.
    const dispatcher =
      (proxy || ownTrust || process.env.NODE_USE_ENV_PROXY) &&
      (await import('./dispatcher.js')).dispatcherFor(proxy, ownTrust ? env : undefined);
    try {
      return await fetch(input, dispatcher ? ({ ...init, dispatcher } as unknown as RequestInit) : init);
    } catch (error) {
      // `fetch` gives a cause only when the network failed.
      const isNetwork = !init?.signal?.aborted && (error as Error).cause !== undefined;
      throw isNetwork ? unreachable(error, url, proxy, env) : error;
    }
  };
}

/** Node reads these once, as a process starts. */
function changesTrust(env: Environment): boolean {
  const { NODE_EXTRA_CA_CERTS, NODE_USE_SYSTEM_CA, NODE_TLS_REJECT_UNAUTHORIZED, NODE_OPTIONS = '' } = env;
  return (
    Boolean(NODE_EXTRA_CA_CERTS || NODE_USE_SYSTEM_CA || NODE_TLS_REJECT_UNAUTHORIZED) ||
    /--use-(system|openssl)-ca/.test(NODE_OPTIONS)
  );
}
