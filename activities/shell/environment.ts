import { delimiter } from 'node:path';
import type { Environment } from '../home/home.js';
import { secretNames, withoutModelKey } from '../home/secrets.js';
import { trustedPath } from '../system/programs.js';
import { cacheVariables } from './caches.js';
import type { Layout } from './layout.js';
import { withoutLogin } from './settings.js';
import type { Bounds } from './types.js';

/** Nobody is at a terminal. */
const UNATTENDED = {
  TERM: 'dumb',
  NO_COLOR: '1',
  FORCE_COLOR: undefined,
  CLICOLOR_FORCE: undefined,
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  PYTHONUNBUFFERED: '1',
};

/** The environment of an ordinary command, in a sandbox or not. */
export function insideEnvironment(bounds: Bounds, layout: Layout): Environment {
  const env: Record<string, string | undefined> = { ...bounds.env, ...UNATTENDED };
  for (const name of layout.withheld) env[name] = standIn(name, bounds.env);
  if (!bounds.sandbox) return env;

  for (const name of Object.keys(env)) {
    const isMoot = /^(DISPLAY|WAYLAND_DISPLAY|TMUX|TMP|TEMP|npm_config_cache)$/i.test(name);
    if (isMoot && !bounds.passEnv.includes(name)) delete env[name];
  }
  return {
    ...env,
    ...cacheVariables(bounds, layout.caches),
    ...unsignedCommits(env),
    TMPDIR: layout.tmp,
    XDG_RUNTIME_DIR: env.XDG_RUNTIME_DIR && layout.tmp,
  };
}

/** The environment of a command that was approved to run with the user's credentials. */
export function outsideEnvironment({ env, workspace, sandbox }: Bounds): Environment {
  // The workspace's programs go last, lest an approved `git` be one that the goal has planted.
  const trusted = trustedPath(env.PATH, workspace).split(delimiter);
  const path = [...new Set([...trusted, ...(env.PATH?.split(delimiter) ?? [])])].join(delimiter);
  return { ...withoutModelKey(env), ...UNATTENDED, ...(sandbox && env.PATH ? { PATH: path } : {}) };
}

/** Some variables cannot simply go: a package manager would turn to the public registry, and git would not start. */
function standIn(name: string, env: Environment): string | undefined {
  if (/^GIT_CONFIG_VALUE_\d+$/.test(name)) return '';
  if (!/REGISTRY|INDEX|PROXY|^GIT_CONFIG_KEY_/i.test(name)) return undefined;
  const address = withoutLogin(env[name] ?? '');
  return address !== env[name] && secretNames({ [name]: address }).length === 0 ? address : undefined;
}

/** The signing keys are hidden, and git would rather not commit than commit unsigned. */
function unsignedCommits(env: Environment): Environment {
  const count = Number(env.GIT_CONFIG_COUNT) || 0;
  return {
    GIT_CONFIG_COUNT: String(count + 2),
    [`GIT_CONFIG_KEY_${count}`]: 'commit.gpgSign',
    [`GIT_CONFIG_VALUE_${count}`]: 'false',
    [`GIT_CONFIG_KEY_${count + 1}`]: 'tag.gpgSign',
    [`GIT_CONFIG_VALUE_${count + 1}`]: 'false',
  };
}
