import { resolve } from 'node:path';
import type { Environment } from '../../activities/util/environment.js';
import { readPlan } from './plan.js';
import { localAddress } from './ports.js';

/** The variables that describe the cluster to use: the shell's, else the stack's. Undefined means the local server. */
export function clusterSettings(home: string, env: Environment): Environment | undefined {
  const named = settingsIn(env);
  if (!named) return settingsIn(readPlan(home)?.env ?? {});
  // People point TEMPORAL_ADDRESS at the local server in order to use the `temporal` command on it.
  return named.TEMPORAL_ADDRESS && isSameAddress(named.TEMPORAL_ADDRESS, localAddress(home)) ? undefined : named;
}

/** Temporal's config file counts only when a variable points to it: its default profile may well be production. */
export function settingsIn(env: Environment): Environment | undefined {
  if (!env.TEMPORAL_ADDRESS && !env.TEMPORAL_PROFILE && !env.TEMPORAL_CONFIG_FILE) return undefined;
  const settings: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (!value || !/^(TEMPORAL_.*|GOAL_TEMPORAL_UI|HOME|XDG_CONFIG_HOME)$/.test(name)) continue;
    // The worker runs in another folder.
    settings[name] = /^TEMPORAL_(CONFIG_FILE|TLS_.*_PATH)$/.test(name) ? resolve(value) : value;
  }
  return settings;
}

export function isSameAddress(one: string, other: string): boolean {
  const spell = (address: string): string => withPort(address.toLowerCase()).replace(/^localhost:/, '127.0.0.1:');
  return spell(one) === spell(other);
}

export function withPort(address: string): string {
  return /:\d+$/.test(address) ? address : `${address}:7233`;
}
