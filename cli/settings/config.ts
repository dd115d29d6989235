import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Settings } from '../../activities/store/settings.js';
import { isWithin } from '../../activities/util/files.js';
import { inspect } from '../../activities/util/inspect.js';
import { UserError } from '../../activities/util/user-error.js';
import type { SettingValues } from './parse.js';

export interface Config extends Pick<Settings, 'models' | 'rules'> {
  values: SettingValues;
  /** Each is checked once it is named. */
  mcpServers?: Record<string, unknown>;
}

/** `GOAL_CONFIG`, else `config.toml` in the home if there is one, else in the user's config folder. */
export function configPath(home: string): string {
  if (process.env.GOAL_CONFIG) return resolve(process.env.GOAL_CONFIG);
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'goal/config.toml');
  // Version 0.1.0 told users of macOS to put it here.
  const earlier = join(homedir(), 'Library/Preferences/goal/config.toml');
  return [join(home, 'config.toml'), earlier].find((path) => existsSync(path)) ?? usual;
}

export async function loadConfig(home: string, workspace?: string): Promise<Config> {
  const path = configPath(home);
  const exists = existsSync(path);
  if (
    workspace &&
    [path, exists ? realpathSync.native(path) : path].some((spelling) => isWithin(workspace, spelling))
  ) {
    throw new UserError(
      `The config file ${path} lies in the workspace, where the goal could write it. Set GOAL_CONFIG to a file elsewhere.`,
    );
  }
  if (!exists) {
    if (process.env.GOAL_CONFIG) throw new UserError(`GOAL_CONFIG names ${path}, which does not exist.`);
    return { values: {}, models: {}, rules: [] };
  }
  const { readConfigFile } = await import('./config-file.js');
  return readConfigFile(path);
}

export const PROJECT_FILE = '.goal.toml';

/** What the team has set at the top of the repository. */
export async function loadProjectFile(workspace: string): Promise<SettingValues> {
  const path = join(workspace, PROJECT_FILE);
  const stats = inspect(path);
  if (!stats) return {};
  if (!stats.isFile()) throw new UserError(`${path} must be a plain file, and not a link or a folder.`);
  return (await import('./config-file.js')).readProjectFile(path);
}
