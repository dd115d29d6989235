import type { Environment } from '../../activities/util/environment.js';
import { UserError } from '../../activities/util/user-error.js';
import { assertReachable, type Cluster, readCluster } from './cluster.js';
import { clusterSettings, isSameAddress, settingsIn } from './cluster-settings.js';
import { pidOf } from './paths.js';
import { readPlan } from './plan.js';
import { localAddress, localUiUrl } from './ports.js';
import { taskQueueOf } from './task-queue.js';

interface TemporalTarget extends Cluster {
  readonly local: boolean;
  readonly taskQueue: string;
  readonly uiUrl: string | undefined;
}

/** Where this home's goals run. A cluster is known to be reachable; the local server may not have been started. */
export async function temporalTarget(home: string, env: Environment): Promise<TemporalTarget> {
  await assertSameServer(home, env);
  const settings = clusterSettings(home, env);
  const server = await serverFor(home, settings);
  if (settings) await assertReachable(server.address, env);
  return { ...server, local: !settings, taskQueue: await taskQueueOf(home), uiUrl: uiUrlFor(home, settings) };
}

export function usesCluster(home: string, env: Environment): boolean {
  return clusterSettings(home, env) !== undefined;
}

/** A goal started on a server that the worker does not poll would wait for ever. */
export async function assertSameServer(home: string, env: Environment): Promise<void> {
  const plan = settingsIn(env) && readPlan(home);
  if (!plan || !(pidOf(home, 'supervisor') ?? pidOf(home, 'worker'))) return;
  const wanted = await serverFor(home, clusterSettings(home, env));
  const running = await serverFor(home, settingsIn(plan.env));
  if (isSameAddress(wanted.address, running.address) && wanted.namespace === running.namespace) return;
  throw new UserError(
    `This shell names Temporal at ${nameOf(wanted)}, but the running worker uses ${nameOf(running)}. ` +
      'Unset the TEMPORAL_* variables, run `goal down` to switch, or set GOAL_HOME to another folder to use both.',
  );
}

export function uiUrlFor(home: string, settings: Environment | undefined): string | undefined {
  if (!settings) return localUiUrl(home);
  const isCloud = /\.(tmprl\.cloud|api\.temporal\.io)(:\d+)?$/.test(settings.TEMPORAL_ADDRESS ?? '');
  return settings.GOAL_TEMPORAL_UI?.replace(/\/+$/, '') ?? (isCloud ? 'https://cloud.temporal.io' : undefined);
}

async function serverFor(home: string, settings: Environment | undefined): Promise<Cluster> {
  if (settings) return readCluster(settings);
  const address = localAddress(home);
  return { address, namespace: 'default', connection: { address } };
}

function nameOf({ address, namespace }: Cluster): string {
  return `${address} (namespace ${namespace})`;
}
