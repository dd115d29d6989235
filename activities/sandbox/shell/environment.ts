import { delimiter } from 'node:path';
import type { Environment } from '../../util/environment.js';
import { secretNames, withoutModelKey } from '../secrets/variables.js';
import { trustedPath } from '../../util/programs.js';
import { cacheVariables } from './caches.js';
import type { Layout } from './layout.js';
import { withoutLogin } from './settings.js';
import type { SandboxPolicy } from './types.js';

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
export function insideEnvironment(policy: SandboxPolicy, layout: Layout): Environment {
  const env: Record<string, string | undefined> = { ...policy.env, ...UNATTENDED };
  for (const name of layout.withheld) env[name] = standIn(name, policy.env);
  if (!policy.sandbox) return env;

  for (const name of Object.keys(env)) {
    const isMoot = /^(DISPLAY|WAYLAND_DISPLAY|TMUX|TMP|TEMP|npm_config_cache)$/i.test(name);
    if (isMoot && !policy.passEnv.includes(name)) delete env[name];
  }
  return {
    ...env,
    ...cacheVariables(policy, layout.caches),
    ...unsignedCommits(env),
    TMPDIR: layout.tmp,
    XDG_RUNTIME_DIR: env.XDG_RUNTIME_DIR && layout.tmp,
  };
}

/** The environment of a command that was approved to run with the user's credentials. */
export function outsideEnvironment({ env, workspace, sandbox }: SandboxPolicy): Environment {
  // The workspace's programs go last, so that an approved `git` is not one that the goal has planted.
  const trusted = trustedPath(env.PATH, workspace).split(delimiter);
  const path = [...new Set([...trusted, ...(env.PATH?.split(delimiter) ?? [])])].join(delimiter);
  return { ...withoutModelKey(env), ...UNATTENDED, ...(sandbox && env.PATH ? { PATH: path } : {}) };
}

/**
 * Some secret variables need a replacement. Without one, a package manager would use the public registry, or git would
 * not start.
 */
function standIn(name: string, env: Environment): string | undefined {
  if (/^GIT_CONFIG_VALUE_\d+$/.test(name)) return '';
  if (!/REGISTRY|INDEX|PROXY|^GIT_CONFIG_KEY_/i.test(name)) return undefined;
  const address = withoutLogin(env[name] ?? '');
  return address !== env[name] && secretNames({ [name]: address }).length === 0 ? address : undefined;
}

/** Signing keys are hidden in the sandbox, and git would refuse to commit without them. */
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
