import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../home/home.js';
import { userHomes } from './hidden.js';
import type { Layout } from './layout.js';
import { inspect } from './mounts.js';
import type { Bounds } from './types.js';

const CACHE_VARIABLES = {
  XDG_CACHE_HOME: 'xdg',
  XDG_STATE_HOME: 'state',
  npm_config_cache: 'npm',
  YARN_CACHE_FOLDER: undefined,
  YARN_GLOBAL_FOLDER: 'yarn',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  GOCACHE: 'go-build',
  GOPATH: 'go',
  GOMODCACHE: 'go/pkg/mod',
  GRADLE_USER_HOME: 'gradle',
};

/** Tools that the user installed into the cache folder, and that should not be fetched again. */
const INSTALLED_IN_CACHE = { PLAYWRIGHT_BROWSERS_PATH: 'ms-playwright', CYPRESS_CACHE_FOLDER: 'Cypress' };

/** Points package managers at `goal`'s own caches: what a goal writes there never runs in the user's own shell. */
export function cacheVariables({ env, workspace }: Bounds, { caches }: Layout): Environment {
  const variables: Record<string, string | undefined> = { CARGO_HOME: caches.cargo };
  for (const [name, folder] of Object.entries(CACHE_VARIABLES)) variables[name] = folder && join(caches.common, folder);
  variables.MAVEN_OPTS = `${env.MAVEN_OPTS ?? ''} -Dmaven.repo.local=${join(caches.common, 'maven')}`.trim();

  const userCache = env.XDG_CACHE_HOME ?? join(userHomes(env)[0] ?? '/', '.cache');
  for (const [name, folder] of Object.entries(INSTALLED_IN_CACHE)) {
    if (!env[name] && existsSync(join(userCache, folder))) variables[name] = join(userCache, folder);
  }

  variables.pnpm_config_store_dir = caches.pnpm;
  // Before version 11 pnpm reads only this name, which npm warns about on every run.
  if (existsSync(join(workspace, 'pnpm-lock.yaml'))) variables.npm_config_store_dir = caches.pnpm;
  return variables;
}

/** Cargo keeps its settings beside its cache, so they must move with it. */
export function linkCargoSettings({ env }: Bounds, { caches }: Layout): void {
  const settings = join(env.CARGO_HOME ?? join(userHomes(env)[0] ?? '/', '.cargo'), 'config.toml');
  const link = join(caches.cargo, 'config.toml');
  if (existsSync(settings) && !inspect(link)) symlinkSync(settings, link);
}
