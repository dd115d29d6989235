import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Environment } from '../../activities/util/environment.js';
import { writeJson } from '../../activities/util/files.js';
import { keepWhenIdle } from './idle.js';
import { launchd } from './launchd.js';
import { makeFolders, pidOf } from './paths.js';
import { makePlan } from './make-plan.js';
import { servicePlanPath, writePlan } from './plan.js';
import type { ServiceManager } from './service-manager.js';
import { systemd } from './systemd.js';

/** Has this home's stack start by itself, as this shell would start it. Gives the lines to tell the user. */
export async function installService(home: string, env: Environment, platform = process.platform): Promise<string[]> {
  const manager = managerFor(home, env, platform);
  const lines: string[] = [];
  const plan = await makePlan(home, { env, say: (line) => lines.push(line) });
  const wasInstalled = existsSync(manager.file);

  // The settings, which may hold a cluster's key, stay in the home. The service's file only points there.
  makeFolders(home);
  writeJson(servicePlanPath(home), plan, { flush: true });
  if (!pidOf(home, 'supervisor')) writePlan(home, plan);
  mkdirSync(dirname(manager.file), { recursive: true });
  writeFileSync(manager.file, manager.definition(), { mode: 0o644 });
  try {
    return [...lines, `Installed ${manager.file}`, ...manager.enable()];
  } catch (error) {
    if (!wasInstalled) removeFiles(home, manager);
    throw error;
  }
}

export async function uninstallService(home: string, env: Environment, platform = process.platform): Promise<string[]> {
  const manager = managerFor(home, env, platform);
  if (!existsSync(manager.file)) return [`No service is installed for ${home}.`];
  manager.disable();
  keepWhenIdle(home);
  removeFiles(home, manager);
  return [`Removed ${manager.file}`, 'Background processes that are running stay until `goal down`.'];
}

export function serviceInstalled(home: string, env: Environment, platform = process.platform): boolean {
  return existsSync(managerFor(home, env, platform).file);
}

function managerFor(home: string, env: Environment, platform: NodeJS.Platform): ServiceManager {
  return platform === 'darwin' ? launchd(home, env) : systemd(home, env);
}

function removeFiles(home: string, manager: ServiceManager): void {
  for (const path of [manager.file, servicePlanPath(home)]) rmSync(path, { force: true });
}
