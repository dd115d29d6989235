import type { TLSConfig } from '@temporalio/client';
import type { Environment } from '../../activities/util/environment.js';
import { errorMessage } from '../../activities/util/files.js';
import { UserError } from '../../activities/util/user-error.js';
import { withPort } from './cluster-settings.js';
import { connectionFault } from './ports.js';

/** Fit for both `Connection.connect` and `NativeConnection.connect`. */
interface ConnectionOptions {
  readonly address: string;
  readonly apiKey?: string;
  readonly tls?: TLSConfig | boolean | null;
  readonly metadata?: Record<string, string>;
}

export interface Cluster {
  readonly address: string;
  readonly namespace: string;
  readonly connection: ConnectionOptions;
}

/** Reads the TEMPORAL_* variables, and the profile that they name, as every Temporal SDK does. */
export async function readCluster(settings: Environment): Promise<Cluster> {
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  try {
    const overrideEnvVars = settings as Record<string, string>;
    const { namespace = 'default', connectionOptions } = loadClientConnectConfig({ overrideEnvVars });
    if (!connectionOptions.address) throw new Error('they name no address');
    const address = withPort(connectionOptions.address);
    if (!hostAndPort(address)) throw new Error(`"${connectionOptions.address}" is not of the form host:port`);
    const { apiKey, tls } = connectionOptions;
    const metadata = connectionOptions.metadata as Record<string, string> | undefined;
    return { address, namespace, connection: { address, apiKey, tls, metadata } };
  } catch (error) {
    throw new UserError(
      `The Temporal settings cannot be used: ${errorMessage(error)}. ` +
        'Correct the TEMPORAL_* variables, or unset them to use the local server.',
    );
  }
}

/** Left to themselves, the SDKs retry for a long time and then do not say why. */
export async function assertReachable(address: string, env: Environment): Promise<void> {
  const endpoint = hostAndPort(address);
  const mayGoByProxy = env.grpc_proxy || env.https_proxy || env.http_proxy;
  if (!endpoint || (mayGoByProxy && !/^(localhost|127\.[\d.]+|::1)$/.test(endpoint.host))) return;
  const fault = await connectionFault(endpoint.host, endpoint.port);
  if (!fault) return;
  throw new UserError(
    `Cannot reach the Temporal server at ${address} (${fault}). Start it, or correct TEMPORAL_ADDRESS. ` +
      'To use the local server instead, unset the TEMPORAL_* variables and run `goal down`.',
  );
}

function hostAndPort(address: string): { host: string; port: number } | undefined {
  const [, ipv6, name, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d+)$/i.exec(address) ?? [];
  const host = ipv6 ?? name;
  return host && Number(port) > 0 && Number(port) < 65_536 ? { host, port: Number(port) } : undefined;
}
