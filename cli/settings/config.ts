import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import type { Terms } from '../../activities/home/terms.js';
import { isWithin } from '../../activities/system/files.js';
import { UserError } from '../../activities/system/user-error.js';
import type { Settings } from './parse.js';

export interface Config extends Pick<Terms, 'models' | 'rules'> {
  settings: Settings;
}

/** `GOAL_CONFIG`, else `config.toml` in the home if there is one, else in the user's config folder. */
export function configPath(home: string): string {
  if (process.env.GOAL_CONFIG) return resolve(process.env.GOAL_CONFIG);
  const inHome = join(home, 'config.toml');
  return existsSync(inHome) ? inHome : join(envPaths('goal', { suffix: '' }).config, 'config.toml');
}

export async function loadConfig(home: string, workspace?: string): Promise<Config> {
  const path = configPath(home);
  const exists = existsSync(path);
  if (workspace && [path, exists ? realpathSync(path) : path].some((spelling) => isWithin(workspace, spelling))) {
    throw new UserError(
      `The config file ${path} lies in the workspace, where the goal could write it. Set GOAL_CONFIG to a file elsewhere.`,
    );
  }
  if (!exists) {
    if (process.env.GOAL_CONFIG) throw new UserError(`GOAL_CONFIG names ${path}, which does not exist.`);
    return { settings: {}, models: {}, rules: [] };
  }
  const { readConfigFile } = await import('./config-file.js');
  return readConfigFile(path);
}
