import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Environment } from '../../util/environment.js';
import { attempt, inspect, realPath } from '../../util/inspect.js';
import { userHome } from './hidden.js';
import { privateTmp, tmpVariable } from './private-tmp.js';
import type { SandboxPolicy, Mount } from './types.js';

/** The package caches that all goals of a home share, by the paths that commands use. */
export interface Caches {
  common: string;
  cargo: string;
  pnpm: string;
  mounts: Mount[];
}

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

/** Maven splits its options at spaces, so it reaches a repository with one in its path by a symlink in $TMPDIR. */
const MAVEN_LINKS = { users: '.maven-of-user', ours: '.maven' };
const hasSpace = (path: string): boolean => /\s/.test(path);

export function cachesOf({ home, env }: SandboxPolicy): Caches {
  const folder = (name: string): string => join(home, 'packages', name);
  const scratch = (path: string, source = path): Mount => ({ path, source, access: 'write', role: 'scratch' });
  const [common, cargo, store] = [folder('common'), folder('cargo'), folder('pnpm/store')];
  const pnpm = pnpmStoreInUse(env) ?? store;
  return { common, cargo, pnpm, mounts: [scratch(common), scratch(cargo), scratch(pnpm, store)] };
}

/** Points package managers at `goal`'s own caches: what a goal writes there never runs in the user's own shell. */
export function cacheVariables(policy: SandboxPolicy, caches: Caches): Environment {
  const { env } = policy;
  const variables: Record<string, string | undefined> = {};
  for (const [name, folder] of Object.entries(CACHE_VARIABLES)) variables[name] = folder && join(caches.common, folder);
  const { users, ours } = mavenRepositories(policy, caches);
  const word = (path: string, link: string): string => (hasSpace(path) ? join(tmpVariable(policy.folder), link) : path);
  const tail = existsSync(users) ? ` -Dmaven.repo.local.tail=${word(users, MAVEN_LINKS.users)}` : '';
  variables.MAVEN_OPTS = `${env.MAVEN_OPTS ?? ''} -Dmaven.repo.local=${word(ours, MAVEN_LINKS.ours)}${tail}`.trim();

  const userCache = env.XDG_CACHE_HOME ?? join(userHome(env), '.cache');
  for (const [name, folder] of Object.entries(INSTALLED_IN_CACHE)) {
    if (!env[name] && existsSync(join(userCache, folder))) variables[name] = join(userCache, folder);
  }

  return { ...variables, ...pnpmVariables(policy, caches) };
}

export function usersCargoHome(env: Environment): string {
  return env.CARGO_HOME ?? join(userHome(env), '.cargo');
}

/** Maven reads both, and writes only to ours. */
export function mavenRepositories({ env }: SandboxPolicy, { common }: Caches): { users: string; ours: string } {
  const home = userHome(env);
  const settings = attempt(() => readFileSync(join(home, '.m2/settings.xml'), 'utf8'))?.replace(/<!--[^]*?-->/g, '');
  const named =
    /-Dmaven\.repo\.local=(\S+)/.exec(env.MAVEN_OPTS ?? '') ?? /<localRepository>([^<]+)</.exec(settings ?? '');
  const users = named?.[1]?.trim().replace('${user.home}', () => home) ?? join(home, '.m2/repository');
  return { users, ours: join(common, 'maven') };
}

export function linkMavenRepositories(policy: SandboxPolicy, caches: Caches): void {
  const { users, ours } = mavenRepositories(policy, caches);
  const link = (path: string, name: string): void =>
    attempt(() => symlinkSync(path, join(privateTmp(policy.folder), name)));
  if (hasSpace(users)) link(users, MAVEN_LINKS.users);
  if (!hasSpace(ours)) return;
  attempt(() => mkdirSync(ours));
  link(ours, MAVEN_LINKS.ours);
}

/** pnpm refuses a node_modules that came from a store at another path, so ours is shown where the user's is. */
function pnpmStoreInUse(env: Environment): string | undefined {
  const data = env.XDG_DATA_HOME ?? join(userHome(env), '.local/share');
  const store = join(env.PNPM_HOME ?? join(data, 'pnpm'), 'store');
  return process.platform === 'linux' && inspect(store)?.isDirectory() && realPath(store) === store ? store : undefined;
}

function pnpmVariables({ workspace, cwd }: SandboxPolicy, { common, pnpm }: Caches): Environment {
  const projects = [workspace, cwd, ...readdirSync(workspace).map((name) => join(workspace, name))];
  // Before version 11 pnpm takes its store only from a name that makes npm print a warning on every run.
  return projects.some((folder) => existsSync(join(folder, 'pnpm-lock.yaml')))
    ? { pnpm_config_store_dir: pnpm, npm_config_store_dir: pnpm, PNPM_HOME: join(common, 'pnpm') }
    : { pnpm_config_store_dir: pnpm, PNPM_HOME: dirname(pnpm) };
}
