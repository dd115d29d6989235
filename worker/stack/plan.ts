import { rmSync } from 'node:fs';
import type { Environment } from '../../activities/util/environment.js';
import { readJson, writeJson } from '../../activities/util/files.js';
import type { Build } from './build.js';
import { stackPath } from './paths.js';

/** What a stack should run. It is on disk until `goal down`, so that a new supervisor can take over at any time. */
export interface Plan {
  readonly build: Build;
  /** The environment of the supervisor and the worker. With a cluster, it holds the cluster's credentials. */
  readonly env: Environment;
  /** The binary that runs the local server. A stack on a cluster has none. */
  readonly temporal: string | undefined;
  /** The stack belongs to a `goal worker` command, and ends with it. */
  readonly foreground: boolean;
}

export function readPlan(home: string): Plan | undefined {
  return readJson<Plan>(planPath(home));
}

export function writePlan(home: string, plan: Plan): void {
  writeJson(planPath(home), plan, { flush: true });
}

export function removePlan(home: string): void {
  rmSync(planPath(home), { force: true });
}

/** The plan that the service starts from at boot. */
export function servicePlanPath(home: string): string {
  return stackPath(home, 'service.json');
}

function planPath(home: string): string {
  return stackPath(home, 'plan.json');
}
